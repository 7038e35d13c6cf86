"""The search for a point that meets a condition. Floats only propose: exact arithmetic tests each point.

`search.py` is the way in. Every budget is a count of work, so the machine's load never changes what is found.
"""
