from annotator.jobs.registry import housekeeping
from annotator.workflow.operations import forget_old_operations

housekeeping(forget_old_operations)
