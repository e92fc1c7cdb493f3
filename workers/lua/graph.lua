-- Moves a run forward. A node ends with a flow, which decides what happens to its dependants:
--   ran    they run
--   idle   its condition was false; a dependant is skipped if all its predecessors were idle
--   broke  it failed, or something before it did; every dependant is skipped
-- A node that holds others (the root, an `each`, a sub-workflow) is opened, and is queued again to
-- gather their outputs once they have all ended.

local ACTIVE_RUNS, ENDED_RUNS = 'intentd:runs:active', 'intentd:runs:ended'
local follower -- while set: { worker }, which takes the first ready job that it serves, as `job`

local function queue_node(run, node, job)
  local key = run_key(run)
  job.id, job.a, job.pool, job.owner = node_job(run, node), { run, node }, 'tasks', key
  adopt(job)
  if follower and not follower.job and serves(follower.worker, job.queue, job.needs) then
    follower.job = job.id
    return lease(job, follower.worker)
  end
  if job.f == 'task' then set(key, 'state:' .. node, '{"status":"queued"}') end
  push(job, now)
end

local function queue_task(run, node, has_run)
  local wires, pinned = wiring(run_key(run), node), get(run_key(run), 'pinned')
  local queue = pinned and wires.queue .. '@' .. pinned or wires.queue
  queue_node(run, node, { f = 'task', queue = queue, needs = wires.needs, claims = has_run and 1 or 0 })
end

-- Every run is in these two indexes, and one with an `index` also in two that have that ending.
local function endings(key)
  local own = get(key, 'index')
  return ipairs { '', own and own ~= '' and ':' .. own or nil }
end

local function end_run(run, status)
  local key = run_key(run)
  prefetch(key, 'keep', 'listed', 'has_keys', 'index')
  set(key, 'status', status)
  set(key, 'ended', now)
  for _, ending in endings(key) do
    call('ZREM', ACTIVE_RUNS .. ending, run)
    call('ZADD', ENDED_RUNS .. ending, now, run)
    call('ZREMRANGEBYSCORE', ENDED_RUNS .. ending, '0', now - get(key, 'keep'))
    if ending ~= '' then call('PEXPIRE', ENDED_RUNS .. ending, get(key, 'keep')) end
  end
  call('SREM', get(key, 'listed'), run)
  retire(key, get(key, 'keep'))
  signal('daemons', 'run:' .. run, '')
end

local function close(run, node)
  local key = run_key(run)
  if node ~= ROOT then
    queue_node(run, node, { f = 'gather', queue = '*', needs = '', began = get_state(key, node).began })
  elseif get(key, 'reports') then
    queue_node(run, node, { f = 'report', queue = '*', needs = '' })
  else
    end_run(run, get(key, 'broke:.') and 'failed' or 'succeeded')
  end
end

-- The flow that reaches a node once all its predecessors have ended, or nil while some have not.
local function joined(key, node, awaited, flow)
  if awaited == 1 then return flow end
  if flow ~= 'ran' then add(key, 'joined:' .. flow .. ':' .. node, 1) end
  if add(key, 'joined:' .. node, 1) < awaited then return nil end
  if get(key, 'joined:broke:' .. node) then return 'broke' end
  return flow == 'idle' and tonumber(get(key, 'joined:idle:' .. node)) == awaited and 'idle' or 'ran'
end

-- Starts the nodes in `ready` and passes on the flows in `ended`, until nothing more moves.
local function advance(run, ready, ended)
  local key = run_key(run)
  local retried, halted = get(key, 'retried'), get(key, 'halted')
  local function reach(node, flow)
    local state = retried and get_state(key, node)
    if halted then flow = 'broke' end
    if state and state.flow then
      ended[#ended + 1] = { node, state.flow }
    elseif flow == 'ran' then
      queue_task(run, node, retried)
    else
      set_state(key, node, { status = 'skipped', flow = flow })
      ended[#ended + 1] = { node, flow }
    end
  end

  for _, node in ipairs(ready) do reach(node, 'ran') end
  while ended[1] do
    local node, flow = unpack(table.remove(ended))
    local wires = wiring(key, node)
    for _, edge in ipairs(wires.next or {}) do
      local arriving = joined(key, edge[1], edge[2], flow)
      if arriving then reach(edge[1], arriving) end
    end
    local parent = wires.parent
    if flow == 'broke' then add(key, 'broke:' .. parent, 1) end
    if add(key, 'left:' .. parent, -1) == 0 then
      close(run, parent)
    elseif wires.of then
      local index = add(key, 'started:' .. parent, 1) - 1
      if index < wires.of then reach(parent .. '[' .. index .. ']', get(key, 'gave_up:' .. parent) and 'broke' or 'ran') end
    end
  end
end

local function open(run, node)
  local key = run_key(run)
  local layout = decode(get(key, 'layout:' .. node))
  set(key, 'size:' .. node, layout.size)
  set(key, 'left:' .. node, layout.size)
  set(key, 'started:' .. node, #layout.first)
  add(key, 'nodes', layout.size)
  if layout.size == 0 then close(run, node) else advance(run, layout.first, {}) end
end

local function enlist(run)
  set(run_key(run), 'status', 'running')
  for _, ending in endings(run_key(run)) do call('ZADD', ACTIVE_RUNS .. ending, now, run) end
  call('SADD', get(run_key(run), 'listed'), run)
end

local function activate(run)
  set(run_key(run), 'activated', now)
  enlist(run)
  open(run, ROOT)
end

-- A fan-out starts no more items once too many of those that have ended have failed.
local function count_failure(key, node)
  local parent = wiring(key, node).of and wiring(key, node).parent
  if not parent then return end
  local failed, layout = add(key, 'failed:' .. parent, 1), decode(get(key, 'layout:' .. parent))
  local ended = layout.size - get(key, 'left:' .. parent) + 1
  if failed >= layout.tolerated[1] and failed > layout.tolerated[2] * ended then set(key, 'gave_up:' .. parent, '1') end
end

local graph = {}

function graph.start_run(_, run)
  set(run_key(run), 'began', now)
  activate(run)
end

-- Stores a run that waits for approval. It has no job until it is released.
function graph.hold_run(_, run, question)
  local key = run_key(run)
  set(key, 'began', now)
  set(key, 'live', 0)
  set(key, 'parked', 1)
  set_state(key, ROOT, { status = 'waiting', question = question })
  enlist(run)
end

function graph.release_run(_, run)
  local key = run_key(run)
  set(key, 'header', get(key, 'approved_header'))
  for _, field in ipairs { 'approved_header', 'parked', 'state:.' } do set(key, field, false) end
  activate(run)
end

function graph.open_node(job)
  if get(job.owner, 'cancelled') then
    set_state(job.owner, job.a[2], { status = 'cancelled', began = job.began, ended = now })
  else
    open(job.a[1], job.a[2])
  end
end

function graph.pin_run(job)
  set(job.owner, 'pinned', job.worker)
end

function graph.end_node(job, state)
  state.began, state.ended, state.failures = job.began, now, job.failures
  -- `on_error: continue` must not pass a halted run off as finished.
  if state.status == 'failed' and get(job.owner, 'halted') then state.flow = 'broke' end
  set_state(job.owner, job.a[2], state)
  if state.status == 'failed' then count_failure(job.owner, job.a[2]) end
  if not get(job.owner, 'cancelled') then advance(job.a[1], {}, { { job.a[2], state.flow } }) end
end

function graph.mark_node(job, state)
  state.began, state.failures = job.began, job.failures
  set_state(job.owner, job.a[2], state)
  if state.question then add(job.owner, 'parked', 1) end
end

function graph.resume_node(_, run, node)
  add(run_key(run), 'parked', -1)
  queue_task(run, node, true)
end

function graph.end_run(_, run, status)
  end_run(run, status)
end

local function fields_in(key)
  write_hash(key)
  return ipairs(call('HKEYS', key))
end

-- A job that a worker holds is left to it: it is interrupted there, and records its own end.
function graph.cancel_run(_, run)
  local key = run_key(run)
  for _, field in fields_in(key) do
    local node = string.match(field, '^state:(.*)') or field == 'layout:.' and ROOT
    local state = node and (get_state(key, node) or {})
    local job = state and not state.flow and load_job(node_job(run, node))
    if state and not state.flow and not (job and job.token) then
      if job then remove_job(job) end
      if state.question then set(state.question[1], state.question[2], false) end
      if node ~= ROOT then set_state(key, node, { status = 'cancelled', began = state.began, ended = now }) end
    end
  end
  set(key, 'cancelled', '1')
  end_run(run, 'cancelled')
  signal('workers', 'cancel', key)
end

local RESET = {
  cancelled = 1, retention = 1, ended = 1, report = 1, error = 1, parked = 1, nodes = 1, joined = 1, broke = 1,
  halted = 1, failed = 1, gave_up = 1, paused = 1,
}

-- Forgets what did not work and starts again from the top; `advance` passes over what had ended well.
function graph.retry_run(_, run)
  local key = run_key(run)
  each_key_of(key, 'PERSIST')
  for _, ending in endings(key) do call('ZREM', ENDED_RUNS .. ending, run) end
  for _, field in fields_in(key) do
    local kind = string.match(field, '^[^:]*')
    if RESET[kind] or (kind == 'state' and (decode(get(key, field)).flow or 'broke') == 'broke') then
      set(key, field, false)
    end
  end
  set(key, 'retried', '1')
  activate(run)
end
