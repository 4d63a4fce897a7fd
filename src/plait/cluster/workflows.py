"""All that Temporal knows of Plait. Its history holds ids, and nothing that anyone said."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

DRIVE = "drive"
LOOK = "look"
SILENCE_BEFORE_TAKEOVER = timedelta(seconds=5)

_UNTIL_IT_WORKS = RetryPolicy(timedelta(seconds=0.2), maximum_interval=timedelta(seconds=2))
_A_FEW_TIMES = RetryPolicy(maximum_interval=timedelta(seconds=2), maximum_attempts=10)


@workflow.defn(name="plait-run", sandboxed=False)
class RunWorkflow:
    """Lasts until the run has an outcome, which may be `waiting`. Its id is the order's."""

    @workflow.run
    async def run(self) -> None:
        await workflow.execute_activity(
            DRIVE,
            workflow.info().workflow_id,
            start_to_close_timeout=timedelta(days=30),
            heartbeat_timeout=SILENCE_BEFORE_TAKEOVER,
            retry_policy=_UNTIL_IT_WORKS,
        )


@workflow.defn(name="plait-schedule", sandboxed=False)
class ScheduleWorkflow:
    """A server works out the times, so that they are the same as with no Temporal."""

    @workflow.run
    async def run(self, schedule_id: str) -> None:
        try:
            seconds = await workflow.execute_activity(
                LOOK,
                schedule_id,
                task_queue=servers_queue(workflow.info().task_queue),
                start_to_close_timeout=2 * SILENCE_BEFORE_TAKEOVER,
                retry_policy=_A_FEW_TIMES,
            )
        except ActivityError:
            return  # It has been removed or changed; or else a server soon starts it again.
        if seconds is not None:
            await workflow.sleep(seconds)
            workflow.continue_as_new(schedule_id)


def servers_queue(workers_queue: str) -> str:
    return f"{workers_queue}-servers"


WORKFLOWS = (RunWorkflow, ScheduleWorkflow)
