"""Hand out the notebooks and the sources of Density Estimation from First Principles."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from ._files import SOURCES, source_files, write_new

NEXT_STEPS = """
In that folder,
    jupyter lab notebooks   opens the chapters: start with 00-contents.ipynb
    jupyter-book build .    builds the site from the sources in book/ (needs the `book` extra)
A notebook shows its figures and sliders once you have run its cells."""
NO_EXTRA = """
The notebooks to work in are missing, because {} is not installed.
Install kdelab again with [notebooks] after its name, and repeat this command."""


def notebook_files() -> dict[str, bytes]:
    """The readers' notebooks, made by the converter that lies among the book's sources."""
    sys.path.append(str(SOURCES / "book" / "_ext"))
    converter = import_module("kdelab_notebooks")
    files = converter.reader_files(converter.Book(SOURCES))
    return {f"notebooks/{name}": content for name, content in files.items()}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="kdelab", description=__doc__)
    parser.add_argument("command", choices=["notebooks"], help="write them, overwriting nothing")
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    folder = parser.parse_args(arguments).folder
    files, advice = source_files(SOURCES), NEXT_STEPS
    try:
        files |= notebook_files()
    except ModuleNotFoundError as error:
        advice = NO_EXTRA.format(error.name)
    try:
        different = write_new(files, folder)
    except FileExistsError as error:
        sys.exit(f"kdelab: {error.filename} has to be a folder. Move it, or choose another DIR.")
    except OSError as error:
        sys.exit(f"kdelab: cannot write the book into {folder}: {error}")
    print(f"The book is in {folder.resolve()}")
    if different:
        print("\nThese differ from the book's, and were left as they are:")
        print(*(f"    {folder / name}" for name in different), sep="\n")
        print("For a fresh copy of one, rename it and run this command again.")
    print(advice)


if __name__ == "__main__":
    main()
