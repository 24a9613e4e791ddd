"""The moments at which an assistant is told something: what to say, and when to say nothing."""
