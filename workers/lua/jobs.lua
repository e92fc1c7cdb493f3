-- A job is an arq job body with a few fields of ours. It is always in exactly one place: behind
-- another job in its line, in its queue, or leased. Its token is valid until it is claimed again.
-- Changes to jobs are collected, and `write_jobs` makes them.

local DUE = 'intentd:due' -- each queue that holds jobs, scored by its earliest one
local LEASES = 'intentd:leases'
local SUSPECT_AT = 2

local jobs, touched, bodies, leases, pushes, woken, offers
resets[#resets + 1] = function()
  jobs, touched, bodies, leases, pushes, woken, offers = {}, {}, {}, {}, {}, {}, {}
end
local on_lease, cargo_of = {}, {}

local function token()
  return client .. ':' .. serial
end

local function load_job(id)
  if jobs[id] == nil then
    local body = call('GET', 'arq:job:' .. id)
    jobs[id] = body and decode(body)
  end
  return jobs[id]
end

local function save_job(job)
  jobs[job.id], touched[job.id] = job, true
end

local function pool_of(job)
  return job.orphans == SUSPECT_AT and 'suspects' or job.pool
end

local function queue_of(job)
  return pool_of(job) .. '|' .. job.queue .. '|' .. job.needs
end

local function is_able(worker, queue, needs)
  local has = call('SMISMEMBER', 'intentd:worker:' .. worker .. ':serves', 'queue:' .. queue, needs)
  return has[1] == 1 and (needs == '' or has[2] == 1)
end

-- The queue NAME@WORKER is left to that worker, for as long as it is there and able.
local function serves(worker, queue, needs)
  local offer = queue .. '|' .. needs
  if offers[offer] == nil then
    local name, pinned = string.match(queue, '^([^@]*)@?(.*)$')
    offers[offer] = is_able(worker, name, needs) and (pinned == '' or pinned == worker or not is_able(pinned, name, needs))
  end
  return offers[offer]
end

local function write_pushes()
  for queue, waiting in pairs(pushes) do
    call_with('ZADD', 'arq:queue:' .. queue, waiting.words)
    call('ZADD', DUE, 'LT', waiting.earliest, queue)
    pushes[queue] = nil
  end
end

local function reindex(queue)
  local first = call('ZRANGE', 'arq:queue:' .. queue, '0', '0', 'WITHSCORES')[2]
  if first then call('ZADD', DUE, first, queue) else call('ZREM', DUE, queue) end
  return tonumber(first)
end

local function push(job, due)
  local queue = queue_of(job)
  local waiting = pushes[queue] or { words = {}, earliest = due }
  pushes[queue], waiting.earliest = waiting, math.min(waiting.earliest, due)
  waiting.words[#waiting.words + 1] = due
  waiting.words[#waiting.words + 1] = job.id
  woken[pool_of(job)] = true
end

-- Takes a job out of its lease or its queue.
local function release(job)
  if job.leased then
    job.leased, leases[job.id] = nil, false
  else
    write_pushes()
    if call('ZREM', 'arq:queue:' .. queue_of(job), job.id) == 1 then reindex(queue_of(job)) end
  end
end

local function hold(job)
  job.leased, leases[job.id] = true, true
  save_job(job)
end

local function lease(job, worker)
  if on_lease[job.f] then on_lease[job.f](job) end
  job.claims, job.token, job.worker = job.claims + 1, token(), worker
  hold(job)
end

local function adopt(job)
  job.t, job.k, job.et, job.orphans, job.failures, job.claims = 1, {}, now, 0, 0, job.claims or 0
  if job.owner then add(job.owner, 'live', 1) end
  save_job(job)
  return job
end

local function write_jobs()
  local saved, removed, held, freed, expiry = {}, {}, {}, {}, tostring(now + LEASE)
  for id in pairs(touched) do
    if jobs[id] then
      bodies[id] = encode(jobs[id])
      saved[#saved + 1] = 'arq:job:' .. id
      saved[#saved + 1] = bodies[id]
    else
      removed[#removed + 1] = 'arq:job:' .. id
    end
  end
  for id, is_held in pairs(leases) do
    if is_held then
      held[#held + 1] = expiry
      held[#held + 1] = id
    else
      freed[#freed + 1] = id
    end
  end
  call_with('MSET', nil, saved)
  call_with('DEL', nil, removed)
  call_with('ZADD', LEASES, held)
  call_with('ZREM', LEASES, freed)
  write_pushes()
  for pool in pairs(woken) do signal('workers', 'wake', pool) end
end
