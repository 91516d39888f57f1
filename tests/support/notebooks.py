"""A notebook on disk, and the tool calls that name it."""

import contextlib
import functools
import json
from pathlib import Path

import nbformat

from .replies import call
from .waiting import wait_until

FIXTURES = Path(__file__).parents[1] / "fixtures/notebooks"
PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}

ENDLESS_CELL = """\
import time
print('started', flush=True)
open('started', 'w').close()
while True:
    time.sleep(0.01)"""


def joined(text):
    """The format stores text as a string or as a list of lines."""
    return "".join(text) if isinstance(text, list) else text


def outcome(notebook):
    """Each code cell's counter and outputs. nbclient leaves streams split."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return [(cell.execution_count, _merged(cell.outputs)) for cell in cells]


def _merged(outputs):
    merged = []
    for output in json.loads(json.dumps(outputs, sort_keys=True)):
        if "name" in output and merged and merged[-1].get("name") == output["name"]:
            merged[-1]["text"] += output["text"]
        else:
            merged.append(output)
    return merged


def wait_until_saved(condition):
    """Jupyter saves in place, so while a page saves, the file may be empty or cut short."""

    def holds():
        with contextlib.suppress(json.JSONDecodeError, nbformat.reader.NotJSONError):
            return condition()
        return False

    wait_until(holds, "the notebook to be saved")


def _validated(content):
    assert list(nbformat.validator.iter_validate(json.loads(content))) == []
    return nbformat.reads(content.decode(), nbformat.NO_CONVERT)


@functools.lru_cache(maxsize=1)
def _cells_in(content):
    """Tests ask for one cell after another, and validating is slow."""
    return _validated(content).cells


class Notebook:
    def __init__(self, root, path="analysis.ipynb"):
        self.path = path
        self.file = root / path

    def write(self, *cells, kernelspec=PYTHON):
        """Save it as another program would. A string stands for a code cell."""
        cells = [nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells]
        self.file.parent.mkdir(parents=True, exist_ok=True)
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
        nbformat.write(notebook, self.file)
        return self

    def change(self, edit):
        """Have another program call `edit` on the list of cells, and save."""
        notebook = self.load()
        edit(notebook.cells)
        nbformat.write(notebook, self.file)

    def raw(self):
        """The JSON as it is stored, with none of nbformat's repairs."""
        return json.loads(self.file.read_bytes())

    def load(self):
        return _validated(self.file.read_bytes())

    @property
    def sources(self):
        return [joined(cell["source"]) for cell in self.raw()["cells"]]

    def outputs(self, index):
        return _cells_in(self.file.read_bytes())[index].outputs

    def texts(self, index):
        """The plain text of each output of a cell, or an error's name."""
        return [
            output.get("text") or output.get("ename") or output.data["text/plain"]
            for output in self.outputs(index)
        ]

    def use(self, tool, **args):
        return call(tool, notebook_path=self.path, **args)

    def state(self):
        return call("get_notebook_state", notebook_path=self.path)

    def read(self, index):
        return call("read_cell", notebook_path=self.path, cell_index=index)

    def create(self, **options):
        return call("create_notebook", notebook_path=self.path, **options)

    def insert_code(self, code, **options):
        return call("insert_code_cell", code=code, notebook_path=self.path, **options)

    def insert_markdown(self, text, **options):
        return call("insert_markdown_cell", text=text, notebook_path=self.path, **options)

    def modify(self, index, code, **options):
        options |= {"cell_index": index, "new_code": code}
        return call("modify_cell", notebook_path=self.path, **options)

    def delete(self, index):
        return call("delete_cell", notebook_path=self.path, cell_index=index)

    def execute(self, index=None):
        options = {} if index is None else {"cell_index": index}
        return call("execute_cell", notebook_path=self.path, **options)
