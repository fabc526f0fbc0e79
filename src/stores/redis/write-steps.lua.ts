import { LEASE_MS, MARK_MS } from '../driver.js';

/** The claim's state machine, step for step as in `entry-steps.ts`. One suite and one simulation test both. */
export const WRITE_STEPS = `
local function expiryOf(entry)
  if entry.protection ~= 'mark' then return entry.ends + entry.keepMs end
  return entry.ends + (entry.state == 'finished' and ${MARK_MS} or math.max(entry.keepMs, ${MARK_MS}))
end
local function hasLapsed(entry) return entry.state == 'running' and entry.ends <= now end
local function isUnknown(entry) return entry.state == 'unknown' or hasLapsed(entry) end

local function get(id)
  local text = call('GET', key('write', id))
  return text and cjson.decode(text)
end
local function live(id)
  local entry = get(id)
  return entry and expiryOf(entry) > now and entry
end
local function owned(id, owner)
  local entry = get(id)
  return entry and entry.owner == owner and entry
end

local function dropAnswer(id)
  local bytes = call('HSTRLEN', key('answers'), id)
  if call('HDEL', key('answers'), id) == 1 then call('DECRBY', key('answer-bytes'), bytes) end
  call('ZREM', key('answers-by-age'), id)
  call('ZREM', key('answers-by-expiry'), id)
end
local function dropExpiredAnswers(count)
  for _, id in ipairs(call('ZRANGEBYSCORE', key('answers-by-expiry'), '-inf', now, 'LIMIT', 0, count)) do dropAnswer(id) end
end
local function keepAnswer(entry, answer, maxBytes)
  if call('HEXISTS', key('answers'), entry.id) == 1 then dropAnswer(entry.id) end
  if #answer > maxBytes then return end
  call('HSET', key('answers'), entry.id, answer)
  call('ZADD', key('answers-by-age'), call('INCR', key('answer-count')), entry.id)
  call('ZADD', key('answers-by-expiry'), expiryOf(entry), entry.id)
  local bytes = call('INCRBY', key('answer-bytes'), #answer)
  while bytes > maxBytes do
    local oldest = call('ZRANGE', key('answers-by-age'), 0, 0)[1]
    if not oldest then return call('DEL', key('answer-bytes')) end
    dropAnswer(oldest)
    bytes = tonumber(call('GET', key('answer-bytes')))
  end
end

-- A caller's marks are scored by when they count as marks; twins are unmarked and running.
local function indexMark(entry, present)
  if entry.protection ~= 'mark' then return end
  local marks, twins = key('marks', entry.callerId), key('twins', entry.callerId .. entry.fingerprint)
  local from = present and not entry.spentBy and (entry.marked and 0 or entry.state == 'running' and entry.ends)
  if from then call('ZADD', marks, from, entry.id) else call('ZREM', marks, entry.id) end
  if from and from > 0 then call('HSET', twins, entry.id, entry.instance) else call('HDEL', twins, entry.id) end
  if from then
    call('PEXPIRE', marks, ${LEASE_MS + MARK_MS})
    call('PEXPIRE', twins, ${LEASE_MS + MARK_MS})
  end
end
local function put(entry)
  call('SET', key('write', entry.id), cjson.encode(entry), 'PX', math.max(math.ceil(expiryOf(entry) - now), 1))
  indexMark(entry, true)
end
local function announce(entry)
  if entry.watched then call('PUBLISH', key('changed'), entry.id) end
end
local function delete(entry)
  call('DEL', key('write', entry.id))
  call('ZREM', key('open'), entry.id)
  indexMark(entry, false)
  announce(entry)
end
local function finish(entry, effect)
  entry.state, entry.effect, entry.ends, entry.audit = 'finished', effect, now, nil
  put(entry)
  call('ZREM', key('open'), entry.id)
  announce(entry)
end
local function spend(mark, owner)
  mark.spentBy = owner
  put(mark)
  call('SADD', key('spent', owner), mark.id)
  call('PEXPIRE', key('spent', owner), ${MARK_MS})
end
local function watch(entry)
  if entry.watched then return end
  entry.watched = true
  put(entry)
end
local function view(entry)
  local state = isUnknown(entry) and 'unknown' or entry.state
  if state == 'running' then watch(entry) end
  local answer = entry.answered and call('HGET', key('answers'), entry.id)
  return { 'held', entry.id, entry.fingerprint, state, entry.effect, answer or false }
end

function steps.claim(id, owner, fingerprint, protection, keepMs, callerId, rerunUnknown, at, audit, awaited)
  local earlier = protection == 'key' and live(id)
  if earlier and not (rerunUnknown == '1' and earlier.fingerprint == fingerprint and isUnknown(earlier)) then
    return view(earlier)
  end
  local marks = {}
  for _, markId in ipairs(call('ZRANGEBYSCORE', key('marks', callerId), 0, now)) do
    local mark = get(markId)
    if not mark then call('ZREM', key('marks', callerId), markId)
    elseif protection == 'mark' and mark.fingerprint == fingerprint and now < mark.ends + ${MARK_MS} then
      spend(mark, owner)
      return view(mark)
    else marks[#marks + 1] = mark end
  end
  if protection == 'mark' then
    local counted = {}
    for _, twinId in ipairs(awaited ~= '' and cjson.decode(awaited) or {}) do counted[twinId] = true end
    local twins, running = { 'twins' }, call('HGETALL', key('twins', callerId .. fingerprint))
    for i = 1, #running, 2 do
      local twin = running[i + 1] ~= instance and (awaited == '' or counted[running[i]]) and get(running[i])
      if twin and not hasLapsed(twin) then
        watch(twin)
        twins[#twins + 1] = twin.id
      end
    end
    if #twins > 1 then return twins end
  end
  for _, mark in ipairs(marks) do spend(mark, owner) end
  local entry = { id = id, owner = owner, fingerprint = fingerprint, protection = protection, state = 'running',
    effect = 'unknown', ends = now + ${LEASE_MS}, keepMs = tonumber(keepMs), audit = audit }
  if protection == 'mark' then entry.callerId, entry.instance = callerId, instance end
  put(entry)
  call('ZADD', key('open'), at, id)
  call('HSET', key('started', instance), owner, audit)
  return { 'won' }
end

function steps.look(id)
  local entry = live(id)
  return entry and view(entry)
end

function steps.finished(id, owner, fingerprint, protection, keepMs, effect, answer, maxBytes)
  local entry = owned(id, owner)
  if not entry then
    if protection ~= 'key' or live(id) then return end
    entry = { id = id, owner = owner, fingerprint = fingerprint, protection = protection, keepMs = tonumber(keepMs) }
  end
  entry.answered = true
  finish(entry, effect)
  dropExpiredAnswers(2)
  keepAnswer(entry, answer, tonumber(maxBytes))
end

function steps.unknown(id, owner)
  local entry = owned(id, owner)
  if not entry or entry.state == 'finished' then return end
  entry.state, entry.ends = 'unknown', now
  put(entry)
  announce(entry)
end

function steps.free(id, owner)
  local entry = owned(id, owner)
  if entry and entry.state ~= 'finished' then delete(entry) end
end

function steps.withdraw(id, owner)
  steps.free(id, owner)
  for _, markId in ipairs(call('SMEMBERS', key('spent', owner))) do
    local mark = get(markId)
    if mark and mark.spentBy == owner then
      mark.spentBy = nil
      put(mark)
    end
  end
end

function steps.mark(id, owner)
  local entry = owned(id, owner)
  if not entry or entry.marked then return end
  entry.marked, entry.spentBy = true, nil
  put(entry)
  announce(entry)
end

function steps.renew(id, owner)
  local entry = owned(id, owner)
  if not entry or entry.state ~= 'running' then return end
  entry.ends = now + ${LEASE_MS}
  put(entry)
end

function steps.resolve(id, effect)
  local entry = live(id)
  if not entry or not isUnknown(entry) then return false end
  entry.marked = (entry.marked or hasLapsed(entry)) and now < entry.ends + ${MARK_MS}
  if effect == 'none' then delete(entry) else finish(entry, effect) end
  return true
end

function steps.listUnknown(limit)
  local found = {}
  for _, id in ipairs(call('ZREVRANGE', key('open'), 0, -1)) do
    if #found >= tonumber(limit) then break end
    local entry = live(id)
    if entry and isUnknown(entry) then found[#found + 1] = { id, entry.protection, expiryOf(entry), entry.audit } end
  end
  return found
end

function steps.sweepWrites()
  dropExpiredAnswers(1000)
  for _, id in ipairs(call('ZRANDMEMBER', key('open'), 100)) do
    if not live(id) then call('ZREM', key('open'), id) end
  end
end
`;
