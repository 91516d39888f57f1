"""The engine's tools, for a LangGraph agent or a script. A failure begins `Error: `."""

# Generated from Rust. Rewrite it with `UPDATE=1 cargo test generated`.
# ruff: noqa: E501

from collections.abc import Callable

from .stubs import call


def get_notebook_state(
    notebook_path: str,
) -> str:
    """List a notebook's cells, with the type and first line of each, and which have run."""
    return call(
        "get_notebook_state",
        notebook_path=notebook_path,
    )


def read_cell(
    notebook_path: str,
    cell_index: int,
) -> str:
    """Read the whole source of one cell."""
    return call(
        "read_cell",
        notebook_path=notebook_path,
        cell_index=cell_index,
    )


def create_notebook(
    notebook_path: str,
    overwrite: bool = False,
) -> str:
    """Create an empty notebook, and any folders on its path.

    overwrite: Discard the cells of an existing notebook. Only if the user asked for that.
    """
    return call(
        "create_notebook",
        notebook_path=notebook_path,
        overwrite=overwrite,
    )


def insert_code_cell(
    code: str,
    notebook_path: str,
    cell_index: int = -1,
) -> str:
    """Add a code cell. It does not run until execute_cell.

    cell_index: The new cell's index. -1 appends.
    """
    return call(
        "insert_code_cell",
        code=code,
        notebook_path=notebook_path,
        cell_index=cell_index,
    )


def insert_markdown_cell(
    text: str,
    notebook_path: str,
    cell_index: int = -1,
) -> str:
    """Add a Markdown cell.

    cell_index: The new cell's index. -1 appends.
    """
    return call(
        "insert_markdown_cell",
        text=text,
        notebook_path=notebook_path,
        cell_index=cell_index,
    )


def modify_cell(
    notebook_path: str,
    cell_index: int,
    new_code: str,
) -> str:
    """Replace the whole source of a cell of any type. This clears its outputs."""
    return call(
        "modify_cell",
        notebook_path=notebook_path,
        cell_index=cell_index,
        new_code=new_code,
    )


def delete_cell(
    notebook_path: str,
    cell_index: int,
) -> str:
    """Delete a cell. The cells below it move up by one."""
    return call(
        "delete_cell",
        notebook_path=notebook_path,
        cell_index=cell_index,
    )


def execute_cell(
    notebook_path: str,
    cell_index: int = -1,
) -> str:
    """Run a code cell on the notebook's kernel, save its outputs and return them."""
    return call(
        "execute_cell",
        notebook_path=notebook_path,
        cell_index=cell_index,
    )


def list_files(
    path: str | None = None,
    pattern: str | None = None,
) -> str:
    """List a folder, or find files by name in and below it.

    path: By default the workspace.
    pattern: A glob such as *.csv.
    """
    return call(
        "list_files",
        path=path,
        pattern=pattern,
    )


def read_file(
    path: str,
    offset: int | None = None,
    limit: int | None = None,
) -> str:
    """Read lines of a text file. For a data file, read a few to see its shape, then load it in a cell.

    offset: The first line, from 1.
    limit: How many lines, by default 200.
    """
    return call(
        "read_file",
        path=path,
        offset=offset,
        limit=limit,
    )


def write_file(
    path: str,
    content: str,
) -> str:
    """Create a text file, or replace all of one. Never for notebooks."""
    return call(
        "write_file",
        path=path,
        content=content,
    )


def edit_file(
    path: str,
    old_text: str,
    new_text: str,
    replace_all: bool | None = None,
) -> str:
    """Replace exact text in a text file. Never for notebooks.

    old_text: Must occur exactly once, unless replace_all.
    """
    return call(
        "edit_file",
        path=path,
        old_text=old_text,
        new_text=new_text,
        replace_all=replace_all,
    )


def search_files(
    pattern: str,
    path: str | None = None,
    glob: str | None = None,
) -> str:
    """Find the lines that match a regular expression in text files, other than notebooks.

    pattern: Ignores case if it is all lower case.
    path: A folder or file, by default the workspace.
    glob: Only files such as *.py.
    """
    return call(
        "search_files",
        pattern=pattern,
        path=path,
        glob=glob,
    )


NOTEBOOK_TOOLS: list[Callable[..., str]] = [
    get_notebook_state,
    read_cell,
    create_notebook,
    insert_code_cell,
    insert_markdown_cell,
    modify_cell,
    delete_cell,
    execute_cell,
]

AGENT_TOOLS: list[Callable[..., str]] = [
    *NOTEBOOK_TOOLS,
    list_files,
    read_file,
    write_file,
    edit_file,
    search_files,
]
