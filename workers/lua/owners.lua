-- A turn or a run owns its jobs and some keys. It starts to expire only once it has been retired
-- and its last job is gone, so nothing unfinished ever expires.

local ebbing
resets[#resets + 1] = function()
  ebbing = {}
end

local function each_key_of(owner, command, ...)
  if get(owner, 'has_keys') then
    for _, key in ipairs(call('SMEMBERS', owner .. ':keys')) do
      write_hash(key) -- one that this call has made does not exist yet
      call(command, key, ...)
    end
    call(command, owner .. ':keys', ...)
  end
  write_hash(owner)
  call(command, owner, ...)
end

function cargo_of.turn(job)
  prefetch(job.owner, 'origin', 'at', 'cancelled')
  return { get(job.owner, 'origin'), get(job.owner, 'at') }
end

local function retire(owner, retention)
  set(owner, 'retention', retention)
  ebbing[owner] = true
end

local function remove_job(job)
  release(job)
  jobs[job.id], touched[job.id] = false, true
  if job.owner and add(job.owner, 'live', -1) == 0 then ebbing[job.owner] = true end
  if job.line then
    call('LPOP', job.line)
    local waiting = call('LINDEX', job.line, '0')
    if waiting then push(load_job(waiting), now) end
  end
end

local function expire_retired()
  for owner in pairs(ebbing) do
    local retention = tonumber(get(owner, 'live')) == 0 and get(owner, 'retention')
    if retention then each_key_of(owner, 'PEXPIRE', retention) end
  end
end
