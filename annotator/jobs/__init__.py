"""Long work on a dataset, which a worker process does in the background.

A kind of job is a `kinds.Kind`, listed in the setting `JOB_KINDS`. `running.start` puts a job in the queue,
and `running.run_with_bar` does it in a command. django-tasks-db is the queue. It holds the next step of each
job, and the `Job` adds what it lacks: progress, cancelling, and going on after its worker was killed.
"""
