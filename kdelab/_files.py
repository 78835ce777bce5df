"""Find the book's sources, and hand files to a user without overwriting any."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the sources inside the package. In a checkout they lie beside it.
SOURCES = PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parent


def source_files(root: Path) -> dict[str, bytes]:
    """Each of the book's files under `root`, less what Python and Jupyter leave behind."""
    files = [file for file in (root / "book").rglob("*") if file.is_file()]
    names = sorted(file.relative_to(root).as_posix() for file in files)
    kept = [name for name in names if "/." not in name and "/__pycache__/" not in name]
    return {name: (root / name).read_bytes() for name in ["_config.yml", "_toc.yml", *kept]}


def write_new(files: dict[str, bytes], folder: Path) -> list[str]:
    """Write the files that `folder` lacks. Return those that it has, but with other contents."""
    different = []
    for name, content in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not target.is_file() or target.read_bytes() != content:
                different.append(name)
    return different
