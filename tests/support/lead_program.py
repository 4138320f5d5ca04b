"""Reply with the file whose name is in the question. See `ProgramLead`."""

import os
import sys
import time

folder, prompt = sys.argv[1], sys.stdin.read()
os.chdir(folder)
with open(name := str(time.time_ns()), "w") as file:
    file.write(prompt)
os.rename(name, f"{name}.prompt")
question = prompt.split("\n## ")[1]


def matching(suffix: str) -> list[str]:
    names = os.listdir()
    return [n for n in names if n.endswith(suffix) and n.removesuffix(suffix) in question]


while matching(".hold"):
    time.sleep(0.02)
if not (replies := matching(".reply")):
    sys.exit("No reply was scripted.")
with open(replies[0]) as file:
    print(file.read())
