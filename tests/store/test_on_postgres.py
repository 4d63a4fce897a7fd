"""Other tests again, with the store on PostgreSQL. They are chosen to cover its modules."""

# ruff: noqa: F401

from tests.agents.test_history import (
    echo,
    test_a_turn_that_fails_is_kept_by_no_agent_until_it_is_resumed_and_then_once,
    test_turns_sent_at_once_are_neither_lost_nor_interleaved,
)
from tests.cli.test_conversations import (
    lived_in,
    test_memories_are_shown_edited_and_deleted,
    test_mv_carries_history_memories_revisions_limits_runs_and_permissions,
    test_sessions_are_listed_read_and_deleted,
)
from tests.engine.test_permission import (
    test_always_holds_for_that_flow_until_it_is_changed_elsewhere,
)
from tests.kit.characters import by_words_alone
from tests.kit.on_postgres import on_postgres, postgres
from tests.serve.conftest import serve, server
from tests.serve.test_accounts import (
    test_a_link_gives_each_visitor_one_flow_and_an_identity,
    test_a_link_is_only_for_a_flow_that_is_served_or_whose_file_is_given,
    test_servers_on_one_store_count_a_rate_together,
)
from tests.serve.test_credits import (
    test_fifty_calls_at_once_on_two_servers_never_overspend,
    test_the_ledger_is_exact_and_guards_what_others_hold,
)
from tests.serve.test_life import test_runs_go_on_after_a_kill_or_a_drain_that_ran_out
from tests.store.test_prune import (
    test_old_runs_go_with_their_journal_and_flow_and_the_space_comes_back,
    test_runs_that_start_meanwhile_are_whole,
    test_unfinished_runs_stay_unless_asked_and_a_running_one_always,
)
from tests.tools.test_memory import (
    test_a_revision_needs_permission_stands_beside_the_prompt_and_can_be_reverted,
    test_saving_twice_keeps_one_and_forgetting_removes_it,
)
from tests.tools.test_spark import (
    stage,
    test_parent_and_sparks_together_keep_to_the_budget_also_after_a_resume,
    test_the_answer_never_waits_and_the_result_is_handed_once_to_its_session,
    test_the_limit_at_once_holds_across_processes_until_one_dies,
)
