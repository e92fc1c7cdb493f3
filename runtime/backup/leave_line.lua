-- Removes a job that waits behind another in its line. The first is for the ordinary commit, which queues the next.
local line, body, job = KEYS[1], KEYS[2], ARGV[1]
if redis.call('LINDEX', line, 0) == job then return 0 end
redis.call('LREM', line, 0, job)
redis.call('DEL', body)
return 1
