import re


def solve(task):
    word, number = re.findall(r"[A-Za-z]+|\d+", task)
    return word.upper() + "-" + str(int(number)).zfill(4)
