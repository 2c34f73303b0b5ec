"""Debian 12's ParaView loads no Python plugin at all, for want of a function that Python 3.11
removed. With this folder on PYTHONPATH, Python restores it as it starts."""

import inspect

vars(inspect).setdefault("getargspec", inspect.getfullargspec)
