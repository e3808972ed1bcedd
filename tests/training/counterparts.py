"""Puts the subject matter of each fact into a sentence that is no fact.

In the written examples, facts are concrete and the rest is often vague. Without counterparts the head learns that any
sentence about a guitar or a bakery is worth keeping.
"""

import random
import re

from tests.training.examples import Example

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


def counterparts(conversation, seed):
    """One conversation for each fact that ends in a thing."""
    choose = random.Random(seed).choice
    for example in conversation:
        for mark in example.marks:
            if thing := THING.search(example.text[mark.start : mark.end]):
                text = choose(MOULDS).format(thing[0])
                yield [Example(text.lower().replace("'", "") if example.text[0].islower() else text + ".", [])]
