import { OPEN_CHUNK } from '../audit-chunk.js';
import { ORPHAN_MS } from '../driver.js';

/** How many chunks one call scans, so that a search never holds Redis for long. */
const SCAN_CHUNKS = 256;

/** The audit trail: numbered chunks from `audit-first` to `audit-last`, and each instance's `STARTED` records. */
export const AUDIT_STEPS = `
local function auditRange()
  return tonumber(call('GET', key('audit-first')) or 1), tonumber(call('GET', key('audit-last')) or 0)
end

local function storeChunk(rows, terms, count, firstAt, lastAt)
  local _, seq = auditRange()
  local open = call('HMGET', key('audit', seq), 'count', 'firstAt', 'lastAt', 'terms', 'rows')
  local small = open[1] and math.max(open[1], count) < ${OPEN_CHUNK.count}
  if small and tonumber(open[2]) > lastAt - ${OPEN_CHUNK.ms} then
    local joined = open[4]
    for term in terms:gmatch('[^\\n]*\\n') do
      if not joined:find(term, 1, true) then joined = joined .. term end
    end
    rows, terms, count = open[5] .. ',' .. rows, joined, open[1] + count
    firstAt, lastAt = math.min(open[2], firstAt), math.max(open[3], lastAt)
  else
    seq = call('INCR', key('audit-last'))
  end
  call('HSET', key('audit', seq), 'count', count, 'firstAt', firstAt, 'lastAt', lastAt, 'terms', terms, 'rows', rows)
end

function steps.append(number, rows, terms, count, firstAt, lastAt, ...)
  -- A chunk comes again when its answer was lost.
  if tonumber(call('HGET', key('instance', instance), 'chunk') or 0) >= tonumber(number) then return end
  storeChunk(rows, terms, count, firstAt, lastAt)
  call('HSET', key('instance', instance), 'chunk', number)
  if ... then call('HDEL', key('started', instance), ...) end
end

-- Gives a chunk, or where to go on from, or nothing at the end.
function steps.find(from, step, since, upTo, ...)
  local first, last = auditRange()
  from = step == '1' and math.max(from, first) or math.min(from, last)
  for seq = from, from + step * ${SCAN_CHUNKS - 1}, step do
    if seq < first or seq > last then return end
    local chunk = call('HMGET', key('audit', seq), 'firstAt', 'lastAt', 'terms')
    local fits = chunk[1] and tonumber(chunk[2]) >= tonumber(since) and tonumber(chunk[1]) <= tonumber(upTo)
    for _, term in ipairs({ ... }) do fits = fits and chunk[3]:find(term, 1, true) end
    if fits then return { seq, call('HGET', key('audit', seq), 'rows') } end
  end
  return { from + step * ${SCAN_CHUNKS} }
end

local function startedBy(name) return table.concat(call('HVALS', key('started', name)), ',') end

function steps.started()
  local lists = {}
  for i, name in ipairs(call('ZRANGE', key('instances'), 0, -1)) do lists[i] = startedBy(name) end
  return lists
end

-- Gives one silent instance and its records, for the caller to make into a chunk and pass to adopt.
function steps.sweepAudit(retentionMs)
  local first, last = auditRange()
  for seq = first, math.min(last, first + ${SCAN_CHUNKS}) do
    if tonumber(call('HGET', key('audit', seq), 'lastAt') or 0) >= now - retentionMs then break end
    call('DEL', key('audit', seq))
    call('SET', key('audit-first'), seq + 1)
  end
  for _, silent in ipairs(call('ZRANGEBYSCORE', key('instances'), '-inf', now - ${ORPHAN_MS})) do
    local rows = startedBy(silent)
    if rows ~= '' then return { silent, rows } end
    call('ZREM', key('instances'), silent)
  end
end

function steps.adopt(silent, ...)
  local seenAt = call('ZSCORE', key('instances'), silent)
  if not seenAt or tonumber(seenAt) > now - ${ORPHAN_MS} then return end
  storeChunk(...)
  call('DEL', key('started', silent))
  call('ZREM', key('instances'), silent)
end
`;
