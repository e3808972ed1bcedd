"""The words of `prompt`."""

PROMPT = """\
I am moving to another tool. List every memory you have stored about me, and my custom instructions.

Copy each one word for word. Do not shorten, merge, reword or guess, and add nothing from this chat. \
Leave out passwords, keys and card numbers.

Give each one of these kinds:
instruction: how I want you to behave
identity: who I am, where I live, my people
career: my work and skills
project: something I am making
decision: something I have settled
preference: what I like or dislike
environment: my tools and devices
procedure: how I do something, step by step
temporary: true only for a while

Answer in one code block, one memory to a line, oldest first, in this form:
[YYYY-MM-DD] [kind] The memory. | confidence: high | destination: user profile | reason: why it belongs there

The date is when you saved it. Write [unknown] if you cannot tell.
Confidence is high, medium or low: how sure you are that it is still true.
The destination is user profile, agent memory, skill, project note, scheduled task or archive.
If two memories disagree, list both and put [contradiction] after the kind of each.

End with the line MORE REMAIN: yes or MORE REMAIN: no. If I then say "continue", go on where you stopped."""
