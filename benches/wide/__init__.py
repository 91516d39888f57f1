"""Every tool, route, page and command, through each interface, at a usual size and ten times that.

It has no peer. It shows what is slowest, and what grows faster than its input.
"""
