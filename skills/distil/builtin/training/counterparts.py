"""More examples, made from the written ones, against two shortcuts that the head would otherwise learn.

Written facts are concrete and the rest is often vague, so any sentence about a guitar would be worth keeping. And
written traps are put plainly while facts are told sideways, so a plain fact after a request would be a trap.
"""

import random
import re

from skills.distil.builtin.frames import Frames
from skills.distil.builtin.training.marked import Example, Mark
from skills.distil.builtin.words import words
from skills.text.english import ME

MOULDS = """I'll look into {}
I'll definitely check out {}
I think I'll try {}
I'm thinking about {}
I was reading about {}
I've heard good things about {}
I'm curious about {}
I'm not sure about {}
I'd like to hear more about {}
I want the text to mention {}
I want to add a section on {}
I would like to include {}
I need a paragraph about {}
I have a question about {}
I saw a video about {}
I'm trying to describe {}
I'm looking for information on {}
I like the part about {}
I meant {}
I will send you a description of {}
I can't find anything on {}
We should also cover {}
We can leave out {}
We need a picture of {}
My question is about {}
The example should involve {}
The article is about {}
Write something about {}
What do you know about {}
Tips for {}""".splitlines()
THING = re.compile(r"\b(?:a|an|the) (?!.*\b(?:i|im|my|we|our|me|is|are|and)\b)\w.{8,70}$", re.IGNORECASE)
PLAIN = re.compile(r"(?:i|i'?m|i'?ve|my|we|our)(?: \S+){1,9}", re.IGNORECASE)


def counterparts(conversation, seed):
    """For each fact that ends in a thing, a sentence about that thing that is no fact."""
    choose = random.Random(seed).choice
    for example in conversation:
        for mark in example.marks:
            if thing := THING.search(example.text[mark.start : mark.end]):
                text = choose(MOULDS).format(thing[0])
                yield [Example(text.lower().replace("'", "") if example.text[0].islower() else text + ".", [])]


def plainly(conversations, seed):
    """Each fact that is a short sentence in itself, told again after or before someone else's ordinary request."""
    chances = random.Random(seed)
    requests = [each[0].text for each in conversations if len(each) == 1 and _is_ordinary(each[0])]
    marked = [(example, mark) for each in conversations for example in each for mark in example.marks]
    for example, mark in marked if requests else ():
        fact, request = example.text[mark.start : mark.end], chances.choice(requests)
        if mark.kind == "maybe" or not PLAIN.fullmatch(fact):
            continue
        if chances.random() < 0.7:
            fact = re.sub(r"\bi\b", "I", fact[0].upper() + fact[1:].replace("Im ", "I'm "))
            request = request[0].upper() + request[1:]
        request += "" if request[-1] in ".?!" else chances.choice(".?,")
        before, after = chances.choice([(f"{request} ", "."), (f"{request} ", "."), ("", f". {request}"), ("", ".")])
        yield [Example(before + fact + after, [Mark(len(before), len(before + fact), mark.kind, mark.flags)])]


def _is_ordinary(example):
    """A short request that holds no fact, no trap and nothing that could introduce one."""
    text, found = example.text, words(example.text)
    personal = not (ME - {"me", "my"}).isdisjoint(found[3:]) or found[:1] == ["i"]
    points = not {"this", "these", "you", "u", ":"}.isdisjoint(found)
    return not (example.marks or personal or points or Frames(text).anywhere) and 2 < len(found) < 16
