-- A run's nodes: how each is wired, what state it is in, and what a worker is handed to run it.
-- A run is one hash; workers/graph/layout.py lists its fields.

local ROOT = '.'
local wirings
resets[#resets + 1] = function()
  wirings = {}
end

local function run_key(run)
  return 'intentd:run:' .. run
end

local function node_job(run, node)
  return 'task:' .. run .. ':' .. node
end

local function prefetch_run(key)
  prefetch(key, 'header', 'cancelled', 'retried', 'halted', 'pinned', 'live', 'left:.')
end

local function wiring(key, node)
  local id = key .. node
  if not wirings[id] then
    prefetch(key, 'wires:' .. node, 'spec:' .. node)
    wirings[id] = decode(get(key, 'wires:' .. node))
  end
  return wirings[id]
end

local function get_state(key, node)
  local state = get(key, 'state:' .. node)
  return state and decode(state)
end

local function set_state(key, node, state)
  set(key, 'state:' .. node, encode(state))
end

function on_lease.task(job)
  job.began = job.began or now
  set_state(job.owner, job.a[2], { status = 'running', began = job.began, failures = job.failures })
end

function cargo_of.task(job)
  local key, node = job.owner, job.a[2]
  prefetch_run(key)
  local wires = wiring(key, node)
  local cargo = { get(key, 'header'), get(key, 'spec:' .. (wires.spec or node)) }
  for name, source in pairs(wires.reads) do
    cargo[#cargo + 1] = name
    cargo[#cargo + 1] = source
    cargo[#cargo + 1] = get(key, source)
  end
  return cargo
end

function cargo_of.gather(job)
  local key, node = job.owner, job.a[2]
  return { get(key, 'size:' .. node), get(key, 'broke:' .. node) or 0, cargo_of.task(job) }
end

function cargo_of.report(job)
  return { get(job.owner, 'header'), get(job.owner, 'broke:.') or 0 }
end
