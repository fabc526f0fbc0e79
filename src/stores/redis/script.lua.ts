import { AUDIT_STEPS } from './audit-steps.lua.js';
import { RATE_STEPS } from './rate-steps.lua.js';
import { WRITE_STEPS } from './write-steps.lua.js';

export const FORMAT = 1;
const DAY_MS = 86_400_000;

/**
 * Runs a batch of steps atomically. Its arguments are the instance, the batch's number (0 for a step on its own), the time
 * (empty for Redis's own), and then each step's name, number of values, and values.
 */
export const SCRIPT = `
local call, steps, instance, batch = redis.call, {}, ARGV[1], tonumber(ARGV[2])
local function key(kind, id) return KEYS[1] .. ':' .. kind .. (id and ':' .. id or '') end
local time = call('TIME')
local now = tonumber(ARGV[3]) or time[1] * 1000 + math.floor(time[2] / 1000)
${WRITE_STEPS}${RATE_STEPS}${AUDIT_STEPS}
function steps.alive() end

local format = call('GET', KEYS[1])
if tonumber(format or 0) > ${FORMAT} then
  return redis.error_reply('a newer Belay wrote these keys, in format ' .. format .. ': upgrade Belay')
end
if batch > 0 then
  -- A batch that was given up on may still arrive, after later ones.
  local own = key('instance', instance)
  if tonumber(call('HGET', own, 'batch') or 0) >= batch then return redis.error_reply('a batch came out of order') end
  call('HSET', own, 'batch', batch)
  call('PEXPIRE', own, ${DAY_MS})
  call('ZADD', key('instances'), now, instance)
  if not format then call('SET', KEYS[1], ${FORMAT}) end
end

local results, at = {}, 4
while at <= #ARGV do
  local last = at + 1 + ARGV[at + 1]
  results[#results + 1] = steps[ARGV[at]](unpack(ARGV, at + 2, last)) or false
  at = last + 1
end
return results
`;
