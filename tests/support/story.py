"""The main job: analyse a CSV in a new notebook, meet an error, fix it and answer."""

import re

from .notebooks import Notebook
from .replies import call

QUESTION = "Which region in sales.csv earns the most?"
ANSWER = "The best region is north, with 420 in revenue."

_CSV = "region,revenue\nnorth,120\nsouth,80\nnorth,300\nsouth,150\n"
_LOAD = "import csv\n\nrows = list(csv.DictReader(open('sales.csv')))\nlen(rows)"
_TOTAL = """\
from collections import Counter

totals = Counter()
for row in rows:
    totals[row['region']] += int(row['{column}'])
print('best:', *totals.most_common(1)[0])"""


class Story:
    """The model's later replies are made from what the tools told it, so they cannot be luck."""

    def __init__(self, model, root):
        (root / "sales.csv").write_text(_CSV)
        self.notebook = notebook = Notebook(root, "sales.ipynb")
        model.script(
            ["I will look at the data first.", call("read_file", path="sales.csv")],
            self._draft,
            self._fix,
            self._answer,
        )
        self._cells = [
            notebook.insert_markdown("# Revenue by region"),
            notebook.insert_code(_LOAD),
            notebook.execute(),
            notebook.insert_code(_TOTAL.format(column="Revenue")),
            notebook.execute(),
        ]

    def _draft(self, request):
        assert "region,revenue" in request.results[0]
        return [self.notebook.create(), *self._cells]

    def _fix(self, request):
        wrong = re.search(r"KeyError: '(\w+)'", request.results[-1])[1]
        fixed = self.notebook.modify(2, _TOTAL.format(column=wrong.lower()))
        return ["The column's name is in lower case.", fixed, self.notebook.execute(2)]

    def _answer(self, request):
        region, revenue = re.search(r"best: (\w+) (\d+)", request.results[-1]).groups()
        return f"The best region is {region}, with {revenue} in revenue."

    def assert_notebook_is_executed(self):
        saved = self.notebook.load()
        assert saved.metadata.kernelspec.name == "python3"
        assert self.notebook.sources[1:] == [_LOAD, _TOTAL.format(column="revenue")]
        assert [cell.get("execution_count") for cell in saved.cells] == [None, 1, 3]
        assert self.notebook.texts(1) == ["4"]
        assert self.notebook.texts(2) == ["best: north 420\n"]
