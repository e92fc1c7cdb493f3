-- One page of those members of the sorted set `order` that are in all its subsets `among`, highest first,
-- and their number. Where they are many the top of the order fills the page, and where they are few
-- intersecting is cheap.

local function from_the_top(order, among, wanted, effort)
  local hits = {}
  for first = 0, effort - 1, 100 do
    for _, member in ipairs(call('ZRANGE', order, first, first + 99, 'REV')) do
      local is_hit = true
      for _, key in ipairs(among) do is_hit = is_hit and call('ZSCORE', key, member) end
      if is_hit then hits[#hits + 1] = member end
      if #hits == wanted then return hits end
    end
  end
end

local function by_intersecting(order, among)
  local words, hits = { 'ZINTER', #among + 1, order, unpack(among) }, {}
  words[#words + 1] = 'WEIGHTS'
  for index = 0, #among do words[#words + 1] = index == 0 and 1 or 0 end
  local rising = call(unpack(words))
  for index = #rising, 1, -1 do hits[#hits + 1] = rising[index] end
  return hits
end

register('ranked', { 'no-writes' }, function(arguments)
  local request = decode(arguments[FIRST_REQUEST])
  local order, among = request.order, request.among
  local total = #among == 1 and call('ZCARD', among[1]) or call('ZINTERCARD', #among, unpack(among))
  if request.offset >= total then return { { {}, total } } end
  local last = math.min(request.offset + request.limit, total)
  local hits = from_the_top(order, among, last, total) or by_intersecting(order, among)
  return { { { unpack(hits, request.offset + 1, last) }, total } }
end)
