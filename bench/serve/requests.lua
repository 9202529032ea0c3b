-- wrk's script. Its arguments: load|commit PATH-PREFIX TABLES, and for commits THREADS LATEST-IDS-FILE SNAPSHOT-FIELDS.
-- The last line printed is: requests, failures, duration, median and p99, the last three in microseconds.

local threads = {}

function setup(thread)
  thread:set("rank", #threads)
  thread:set("refused", 0)
  table.insert(threads, thread)
end

local function load_at_random(prefix, count)
  local ready = {}
  for number = 1, count do ready[number] = wrk.format("GET", prefix .. (number - 1)) end
  request = function() return ready[math.random(count)] end
end

-- A thread has one connection and tables of its own, so it knows each one's next snapshot and never loses a race.
local function commit_at_random(prefix, thread_count, ids_file, fields)
  local own, number = {}, 0
  for line in io.lines(ids_file) do
    if number % thread_count == rank then
      table.insert(own, { path = prefix .. number .. "/commit", latest = tonumber(line) })
    end
    number = number + 1
  end
  local target
  request = function()
    target = own[math.random(#own)]
    return wrk.format("POST", target.path, nil, string.format('{"snapshot":{"id":%d,%s}}', target.latest + 1, fields))
  end
  response = function(status, _, body)
    if body == '{"success":true}' then
      target.latest = target.latest + 1
    elseif status < 400 then -- wrk counts the others
      refused = refused + 1
    end
  end
end

function init(arguments)
  math.randomseed(os.time() + rank)
  if arguments[1] == "load" then
    load_at_random(arguments[2], tonumber(arguments[3]))
  else
    commit_at_random(arguments[2], tonumber(arguments[4]), arguments[5], arguments[6])
  end
end

function done(summary, latency)
  local failures = 0
  for _, count in pairs(summary.errors) do failures = failures + count end
  for _, thread in ipairs(threads) do failures = failures + thread:get("refused") end
  print(string.format("%d %d %d %d %d", summary.requests, failures, summary.duration, latency:percentile(50),
    latency:percentile(99)))
end
