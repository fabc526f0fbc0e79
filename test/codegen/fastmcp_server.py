"""A FastMCP server whose schemas come from pydantic."""

from enum import StrEnum
from typing import Literal

from fastmcp import FastMCP
from pydantic import BaseModel

server = FastMCP("Planner")


class Priority(StrEnum):
    LOW = "low"
    HIGH = "high"


class Task(BaseModel):
    title: str
    priority: Priority = Priority.LOW
    subtasks: list[Task] = []


class Summary(BaseModel):
    count: int
    first: Task


def count(task: Task) -> int:
    return 1 + sum(map(count, task.subtasks))


@server.tool
def task_summarise(task: Task, note: str | None = None) -> Summary:
    """Counts a task and its subtasks."""
    return Summary(count=count(task), first=task)


@server.tool
def scale(point: tuple[int, int], by: Literal[2, 3] = 2) -> list[int]:
    return [part * by for part in point]


server.run(show_banner=False, log_level="ERROR")
