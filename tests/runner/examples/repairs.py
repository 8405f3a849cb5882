from tests.runner.examples import Example

EXAMPLES = {
    "fences": [
        Example("```py\na = 1\n```\nthen\n```\nf(a)\n```", shows="a = 1\n\nf(a)"),
        Example("a = 1  # `a`"),
    ],
    "flattened_blocks": [Example("if a:\nf(a)", shows="\n    f(a)"), Example("if a:\nf(a)\ng(a)")],
    "html_entities": [Example("f(&quot;x&quot;)", shows='f("x")'), Example("a = b&copy;")],
    "line_endings": [Example("> a = 1\r\r\n> b = 2\r", shows="1\n> b"), Example("a = 1\n")],
    "line_numbers": [Example("7 | a = 1\n8 | f(a)", shows="a = 1\nf(a)"), Example("a = [\n1,\n2]")],
    "lookalikes": [Example("f(“x”)", shows='f("x")'), Example('f("“x”")')],
    "magics": [
        Example("%time out = run(1,\n  2)", shows="out = run(1,\n  2)"),
        Example("for i in x:\n  t = %timeit -n 5 -r3 -o run(i)", shows="\n  t = run(i)"),
        Example("%%timeit x = 1\nrun(x)", shows="x = 1\nrun(x)"),
        Example("%env TVM_NUM_THREADS=2", shows="os.environ['TVM_NUM_THREADS'] = '2'"),
        Example(
            "if colab:\n  !echo it's \\\n here\nrun()", shows="  pass  # !echo it's \\\n#  here"
        ),
        Example("%%bash\nx=1\n\nrun()", shows="# x=1\n\nrun()"),
        Example("a = (b\n  %time\n)\ns = '''\n!pip\n%x + 1'''"),
    ],
    "mail_quoting": [
        Example("> > a = 1\n> > f(a)\nThanks", shows="a = 1\nf(a)"),
        Example(">>> a = 1"),
    ],
    "margin": [Example("  a = 1\n  f(a)", shows="\nf(a)"), Example("a = 1\nf(a)")],
    "notebook": [
        Example('{"cells": [{"cell_type": "code", "source": ["%time f()"]}]}', shows="f()\n"),
        Example('{"cells": 3}'),
    ],
    "prompts": [Example(">>> f(1)\n2\n>>> f(2)", shows="f(1)\nf(2)"), Example("a = b >> 3")],
    "prose": [
        Example("Hi, here is my code\na = 1\nand then I call it\nf(a)", shows="a = 1\nf(a)"),
        Example("a = 1\nb = = 2\nf(a)\n"),
    ],
    "python2": [Example("print a, b", shows="print(a, b)"), Example("print (a)")],
    "relay_text": [
        Example("v0.0.4\nfn (%x: float32) { exp(%x) }", shows="def @main(%x: float32)"),
        Example("def main(x):\n  return x % 2"),
    ],
    "stray_indentation": [Example("a = 1\n  f(a)", shows="\nf(a)"), Example("if a:\n  f(a)")],
    "tabs": [Example("if a:\n    f()\n\tg()", shows="    g()"), Example("if a:\n\tf()")],
    "terminal_colours": [
        Example("\x1b[32mimport\x1b[0m tvm", shows="import tvm"),
        Example("a = b[0]"),
    ],
    "coding_line": [
        Example("# -*- coding: gbk -*-\nprint('模型')", shows="coding: utf-8 -*-"),
        Example("#!/bin/python\n# encoding=no-such\nf()", shows="encoding=utf-8"),
        Example("# coding: latin-1\nf()"),
        Example("# coding: UTF8\nprint('模型')"),
    ],
    "entry_point": [
        Example("def test_a():\n  pass", shows="\ntest_a()"),
        Example("def test_a(size):\n  pass"),
    ],
    "future_imports": [
        Example("a = 1\nfrom __future__ import division\nf(a)", shows="division\na = 1\nf(a)"),
        Example("a = 1; from __future__ import division; f(a)", shows="\na = 1; pass; f(a)"),
        Example('"""Doc."""\nfrom __future__ import division\nf(1)'),
    ],
    "main_guard": [
        Example("if name == 'main':\n  f()", shows="__name__"),
        Example("if name == 'relu':\n  f()"),
    ],
    "notebook_export": [
        Example("get_ipython().run_cell_magic('time', '', 'a = 1\\nf(a)')", shows="\na = 1\nf(a)"),
        Example("if a:\n  get_ipython().system('ls')", shows="  pass  # !ls"),
        Example("b = get_ipython().run_line_magic('time', 'f(a)')", shows="b = f(a)"),
        Example("print('get_ipython().system(1)')"),
    ],
    "relay_headers": [
        Example("parse('''v0.0.4 def''')", shows="0.0.5"),
        Example("version = 'v0.0.4'"),
    ],
    "tvmscript_build": [
        Example("@T.prim_func\ndef f():\n  pass", shows="tvm.build(f"),
        Example("def f():\n  pass"),
    ],
    "usual_imports": [
        Example("np.ones(1)", shows="import numpy as np"),
        Example("display(1)", shows="print as display"),
        Example("def f(np):\n  return np"),
    ],
}
