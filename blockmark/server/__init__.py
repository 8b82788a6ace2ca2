"""The web server, and what happens to every request.

`serve` is three processes. The first holds every connection (`gateway`), and answers annotators and other
quick requests. It hands slow ones to the second (`slow`), since Python runs one thread of a process at a
time. The third is the worker. `lanes` says where each request is answered, and how many at once.
"""
