# SPDX-License-Identifier: MIT OR GPL-2.0-only
# A real workload for the benchmarks. The interpreter is in the program, and SQLite comes from dlopen.
# usage: nodes.py ROUNDS
import argparse, ast, inspect, json, sqlite3, sys
database = sqlite3.connect(":memory:")
database.execute("create table nodes(kind, text)")
for _ in range(int(sys.argv[1])):
    for node in ast.walk(ast.parse(inspect.getsource(argparse))):
        database.execute("insert into nodes values (?, ?)", (type(node).__name__, ast.dump(node)))
        database.execute(f"select max(kind) from nodes where rowid = {id(node) % 999}").fetchall()
json.loads(json.dumps(database.execute("select * from nodes order by text").fetchall()))
