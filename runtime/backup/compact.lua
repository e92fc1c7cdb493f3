-- Writes a stream anew. XDEL only marks an entry, whose text would stay in memory and in the server's files.
local stream, copy, after = KEYS[1], KEYS[2], '-'
if redis.call('XLEN', stream) == 0 then return redis.call('DEL', stream) end
repeat
  local page = redis.call('XRANGE', stream, after, '+', 'COUNT', 500)
  for _, entry in ipairs(page) do
    redis.call('XADD', copy, entry[1], unpack(entry[2]))
    after = '(' .. entry[1]
  end
until #page == 0
local expires = redis.call('PEXPIRETIME', stream)
redis.call('RENAME', copy, stream)
if expires > 0 then redis.call('PEXPIREAT', stream, expires) end
