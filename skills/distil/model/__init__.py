"""Work with a chat model of the profile's own choosing.

Distilling: triage -> packing -> prompt -> asking -> candidates. The evidence check and the gate follow, as ever.
"""
