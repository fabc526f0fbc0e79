/**
 * Rolling windows, as in `local-rates.ts`. A window is a sorted set of groups of calls. Each is scored by the number of
 * its last call, and named "time of its last call, calls before it, time of its first call".
 */
export const RATE_STEPS = `
local function group(reply)
  if not reply[1] then return end
  local time, before, start = reply[1]:match('(%d+) (%d+) (%d+)')
  return { name = reply[1], time = tonumber(time), before = tonumber(before), start = tonumber(start), total = tonumber(reply[2]) }
end

function steps.admit(...)
  local values, windows, refusal = { ... }, {}, false
  for i = 1, #values, 5 do
    local window = { key = key('rate', values[i]), limit = tonumber(values[i + 1]), ms = tonumber(values[i + 2]),
      grainCalls = tonumber(values[i + 3]), grainMs = tonumber(values[i + 4]) }
    window.last = group(call('ZRANGE', window.key, -1, -1, 'WITHSCORES'))
    windows[#windows + 1] = window
    -- There is room once this call has left the window.
    local number = window.last and window.last.total - window.limit + 1 or 0
    local holder = number > 0 and group(call('ZRANGEBYSCORE', window.key, number, '+inf', 'WITHSCORES', 'LIMIT', 0, 1))
    local waitMs = holder and holder.before < number and math.ceil(holder.time + window.ms - now) or 0
    if waitMs > (refusal and refusal[2] or 0) then refusal = { #windows - 1, waitMs } end
  end
  if refusal then return refusal end

  for _, window in ipairs(windows) do
    local last = window.last or { time = 0, before = 0, start = 0, total = 0 }
    local before, start = last.total, now
    if now <= last.time or (last.total - last.before < window.grainCalls and now - last.start < window.grainMs) then
      call('ZREM', window.key, last.name)
      before, start = last.before, last.start
    else
      for _, name in ipairs(call('ZRANGE', window.key, 0, 1)) do
        if group({ name }).time + window.ms <= now then call('ZREM', window.key, name) end
      end
    end
    call('ZADD', window.key, last.total + 1, string.format('%d %d %d', math.max(now, last.time), before, start))
    call('PEXPIRE', window.key, math.ceil(window.ms))
  end
end
`;
