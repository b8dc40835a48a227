"""`hf-sern serve`: the engines behind HTTP, keeping no state and no text.

A request passes the `guard` and finds its route in `app`. A short one is answered with others by the `batcher`, and a
long one by the `worker`'s process. Both do so through `endpoints`, which turn bytes into results and those into bytes.
"""
