"""Hands a `Toolkit` to a framework that owns the loop. Each module needs its framework installed.

A framework's agent serves many conversations, and may trim or summarize any of them. So an adapter keeps
no state: every tool call goes to a fresh toolkit, which never answers that a skill is already loaded, and
matches are worked out for each request and stay out of the framework's history.
"""
