"""Runs `python` examples in one namespace: python interpreter.py BLOCKS, a JSON list of `pages.Block`.

It is a program of its own because Spark and joblib keep the folder in which they first start.
"""

import ast
import io
import json
import sys
import tokenize


def shown_values(source):
    """By line, the comments that are Python literals."""
    values = {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            try:
                value = ast.literal_eval(token.string.lstrip("# "))
            except (SyntaxError, ValueError):
                continue
            is_alone = token.line.lstrip().startswith("#")
            values[token.start[0] - is_alone] = value
    return values


def run(page, line, text, namespace):
    source = "\n" * line + text  # so that tracebacks give the page's own lines
    values = shown_values(source)
    for statement in ast.parse(source, page).body:
        if isinstance(statement, ast.Expr) and statement.end_lineno in values:
            shown = values.pop(statement.end_lineno)
            real = eval(compile(ast.Expression(statement.value), page, "eval"), namespace)
            assert real == shown, f"{page}:{statement.end_lineno} shows {shown!r}, but gives {real!r}"
        else:
            exec(compile(ast.Module([statement], []), page, "exec"), namespace)
    assert not values, f"{page}: the values on lines {list(values)} follow no top-level expression"


if __name__ == "__main__":
    namespace = {"__name__": "__main__"}
    for page, line, _, text in json.loads(sys.argv[1]):
        run(page, line, text, namespace)
