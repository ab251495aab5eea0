"""What Claude Code hands to the model besides the conversation: files, notices and reminders."""

from typing import Any

from .loose import Object, as_text, dig, first, label, string
from .messages import Said, text_of
from .notices import unplaced
from .turn import Handed

TASK_NOTICE = "<task-notification>"

# The user or the operator wrote these.
_INSTRUCTIONS = (
    *("nested_memory", "relevant_memories", "hook_additional_context", "hook_success"),
    *("invoked_skills", "plan_file_reference", "critical_system_reminder"),
)
_FILES = (
    *("file", "already_read_file", "edited_text_file", "selected_lines_in_ide"),
    *("compact_file_reference", "opened_file_in_ide", "pdf_reference"),
)
_OUTSIDE = ("directory", "diagnostics", "mcp_resource", "task_status", "async_hook_response")
_BOOKKEEPING = ("_reminder", "_delta", "_listing", "_mode", "_exit", "_usage", "_permissions")
_CONTENT_KEYS = ("content", "snippet", "text", "planContent", "memories", "skills", "files")


def attached(attachment: Object) -> Said | Handed | None:
    """Return what an attachment showed the model, if that can support or mislead it."""
    kind = string(attachment.get("type"))
    path = label(first(attachment, "filename", "path", "uri", "planFilePath"))
    content = _inner(first(attachment, *_CONTENT_KEYS))
    if kind == "queued_command":
        text = text_of(attachment.get("prompt"))
        origin = dig(attachment, "origin", "kind") or attachment.get("commandMode")
        is_notice = origin == "task-notification" or text.lstrip().startswith(TASK_NOTICE)
        return Handed("task_notification", None, text) if is_notice else Said("aside", text)
    if kind in _INSTRUCTIONS:
        return (
            Said("aside", "\n".join(filter(None, [path, as_text(content or "")])))
            if content
            else None
        )
    if kind in _FILES:
        is_whole = kind == "file" and not attachment.get("truncated")
        return Handed("Read", {"file_path": path}, content, truncated=not is_whole)
    if kind in _OUTSIDE:
        return Handed(f"read_{kind}", {"path": path} if path else None, content or attachment)
    if not kind.endswith(_BOOKKEEPING) and any(
        isinstance(value, dict | list) or " " in string(value) for value in attachment.values()
    ):
        unplaced("attachment", kind)
    return None


def _inner(content: Any) -> Any:
    if dig(content, "type") == "image":
        return "[image]"
    return dig(content, "file", "content") or dig(content, "content") or content
