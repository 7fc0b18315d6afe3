"""Kilo's own tools. Its records are OpenCode's."""

from agentctx.ingest.sources.opencode.records import BuiltIn

TOOLS = BuiltIn(
    {
        "search": "semantic_search codebase_search repo_overview",
        "edit": "notebook_edit",
        "other": "agent_manager agent_manager_models background_process board_post board_read"
        " browser_open cancel_wakeup generate_image goal_report kilo_local_recall"
        " kilo_memory_recall kilo_memory_save notebook_execute notebook_read notify_user open_plan"
        " repo_clone schedule_wakeup send_file",
    }
)
