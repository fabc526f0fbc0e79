import { block, bracket, type Layout, lines } from '../layout.js';
import { ERROR_CLASSES, type Sdk } from '../model/sdk.js';
import { NOTICE } from '../text.js';
import { importFrom, string } from './syntax.js';

export function initModule({ name }: Sdk): Layout {
  const errors = [['BelayError', 'Error'], ...ERROR_CLASSES.map((error) => [error, error])];
  const imports = {
    '._async_client': [`Async${name}Client`],
    '._base': ['OMIT', 'Omit'],
    '._client': [`${name}Client`],
    '._meta': ['REQUIRES_FEATURE', 'TOOL_META', 'ToolMeta'],
    '._runtime': ['CallOptions', 'ClientOptions', 'Command', 'ToolError'],
  };
  const exported = [...Object.values(imports).flat(), ...errors.map(([, suffix]) => name + suffix)];
  return [
    `# ${NOTICE}\n"""A typed client for the ${name} MCP server."""\n\n`,
    lines([
      ...Object.entries(imports).map(([module, names]) => importFrom(module, names)),
      ...errors.map(([error, suffix]) => `from ._runtime import ${error} as ${name}${suffix}`),
    ]),
    ['\n\n__all__ = ', bracket('[', exported.sort().map(string), ']')],
  ];
}

export function metaModule({ tools }: Sdk): Layout {
  const entries = tools.map(({ name, path, kind, scopes, feature, idempotency }) => {
    const tuple = scopes.length === 1 ? `(${scopes.map(string)},)` : bracket('(', scopes.map(string), ')');
    const fields = [
      `method=${string(path.join('.'))}`,
      `kind=${string(kind)}`,
      ...(scopes.length > 0 ? [['scopes=', tuple]] : []),
      ...(feature ? [`requires_feature=${string(feature)}`] : []),
      ...(idempotency ? [`idempotency=${string(idempotency)}`] : []),
    ];
    return [`${string(name)}: ToolMeta`, bracket('(', fields, ')'), ','];
  });
  return [
    `# ${NOTICE}
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ToolMeta:
    method: str
    """Where the tool is on the client."""
    kind: Literal["read", "write"]
    scopes: tuple[str, ...] = ()
    requires_feature: str | None = None
    """The feature that the caller's plan must include."""
    idempotency: Literal["optional", "required", "derive", "off"] | None = None
    """How the server treats idempotency keys, if it says."""


`,
    block('TOOL_META: Mapping[str, ToolMeta] = {', lines(entries), '}'),
    '\n\nREQUIRES_FEATURE: Mapping[str, str | None] = {name: meta.requires_feature for name, meta in TOOL_META.items()}',
  ];
}

function baseClasses(async: boolean): string {
  const [Async, def, wait, a] = async ? ['Async', 'async def', 'await ', 'a'] : ['', 'def', '', ''];
  return `class ${Async}Methods:
    def __init__(self, client: ${Async}Client) -> None:
        self._client = client

    ${def} _call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        options: CallOptions | None,
        key: str | None = None,
    ) -> Any:
        given = {member: value for member, value in arguments.items() if value is not OMIT}
        return result_value(${wait}self._client.call(name, given, **_with_key(options or {}, key)))


class ${Async}BaseClient(${Async}Methods):
    def __init__(self, url: str | None, command: Command | None, options: ClientOptions) -> None:
        options.setdefault("known_tools", _KNOWN_TOOLS)
        super().__init__(${Async}Client(_target(url, command), **options))

    ${def} call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        **options: Unpack[CallOptions],
    ) -> dict[str, Any]:
        """Calls any tool by its name on the wire, and returns the whole MCP result."""
        return ${wait}self._client.call(name, arguments, **options)

    ${def} list_tools(self) -> list[dict[str, Any]]:
        """The tools that the server lists now."""
        return ${wait}self._client.list_tools()

    ${def} close(self) -> None:
        ${wait}self._client.close()

    ${def} __${a}enter__(self) -> Self:
        return self

    ${def} __${a}exit__(self, *_: object) -> None:
        ${wait}self.close()`;
}

export const BASE_MODULE = `# ${NOTICE}
from collections.abc import Mapping
from enum import Enum
from typing import Any, Final, Self, Unpack

from ._meta import TOOL_META
from ._runtime import AsyncClient, CallOptions, Client, ClientOptions, Command, result_value


class Omit(Enum):
    """The type of \`OMIT\`, which leaves an optional argument out. \`None\` is sent as null."""

    OMIT = "OMIT"


OMIT: Final = Omit.OMIT

_KNOWN_TOOLS = [{"name": name, "annotations": {"readOnlyHint": it.kind == "read"}} for name, it in TOOL_META.items()]


def _target(url: str | None, command: Command | None) -> str | Command:
    if url is not None and command is None:
        return url
    if command is not None and url is None:
        return command
    raise TypeError("Give the client either url or command.")


def _with_key(options: CallOptions, key: str | None) -> CallOptions:
    return options if key is None else {**options, "idempotency_key": key}


${baseClasses(false)}


${baseClasses(true)}`;
