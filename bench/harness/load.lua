-- wrk's script: numbers each request, and counts the answers that are correct. workloads.js explains the markers.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

local function contents(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local function lines(path)
  local all = {}
  for line in io.lines(path) do all[#all + 1] = line end
  return all
end

-- Cuts a template at its markers once, and gives a function that fills them in.
local function compile(template)
  local parts, slots, from = {}, {}, 1
  for at, marker, after in template:gmatch("()@([NV])@()") do
    parts[#parts + 1] = template:sub(from, at - 1)
    parts[#parts + 1] = ""
    slots[#slots + 1] = { #parts, marker == "N" }
    from = after
  end
  parts[#parts + 1] = template:sub(from)
  return function(number, variant)
    for _, slot in ipairs(slots) do parts[slot[1]] = slot[2] and number or variant end
    return table.concat(parts)
  end
end

local head, body, variants, lacks, sent, wanted, least, before, after
local pending = {}

function init(args)
  local folder = args[1]
  head, body = compile(contents(folder .. "/head")), compile(contents(folder .. "/body"))
  variants, lacks = lines(folder .. "/variants"), lines(folder .. "/lacks")
  sent, wanted, least = tonumber(args[2]), tonumber(args[3]), tonumber(args[4])
  before, after = args[5]:match("^(.*)@N@(.*)$")
  before = before or args[5]
  right, wrong, example = 0, 0, ""
end

function request()
  local number, variant = string.format("%.0f", sent), variants[sent % #variants + 1]
  sent = sent + 1
  if after then pending[number] = true end
  local text = body(number, variant)
  return head(number, variant) .. "content-length: " .. #text .. "\r\n\r\n" .. text
end

local function correct(status, answer)
  local _, last = answer:find(before, 1, true)
  if status ~= wanted or not last or #answer < least then return false end
  for _, words in ipairs(lacks) do
    if answer:find(words, 1, true) then return false end
  end
  if not after then return true end
  -- It must answer a request that was sent, and that has had no answer yet.
  local number = answer:match("^%d+", last + 1) or ""
  local awaited = pending[number]
  pending[number] = nil
  return awaited
end

function response(status, _, answer)
  if correct(status, answer or "") then
    right = right + 1
  else
    wrong = wrong + 1
    example = status .. " " .. (answer or ""):sub(1, 400)
  end
end

function done(summary, latency)
  local thread, errors = threads[1], summary.errors
  local broken = errors.connect + errors.read + errors.write
  io.write(string.format("RESULT %d %d %d %d %s", thread:get("right"), thread:get("wrong") + broken,
    summary.duration, latency:percentile(50), thread:get("example")))
end
