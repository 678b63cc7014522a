import { createHash } from "node:crypto";

export const formatVersion = 2;

export interface Script {
  readonly source: string;
  readonly sha: string;
}

// The checks run on the node that holds the keys, in the same round trip, and so also notice what
// changes later. The first key is the shard's format and the last its identity. ARGV[1] is 1 or 0,
// for whether to check for eviction, and then the identity to expect, if there is one.
const checks = `
  local format, identity = unpack(redis.call('MGET', KEYS[1], KEYS[#KEYS]))
  if format and format ~= '1' and format ~= '${formatVersion}' then
    return redis.error_reply('CHAINCAPS_FORMAT ' .. (tonumber(format) or 'unknown'))
  end
  if string.sub(ARGV[1], 1, 1) == '1' then
    local info = redis.pcall('INFO', 'memory')
    local policy = type(info) == 'string' and string.match(info, 'maxmemory_policy:([%w-]+)')
    if not policy then return redis.error_reply('CHAINCAPS_EVICTION unknown') end
    if policy ~= 'noeviction' and string.sub(policy, 1, 9) ~= 'volatile-' then
      return redis.error_reply('CHAINCAPS_EVICTION ' .. policy)
    end
  end
  local expected = string.sub(ARGV[1], 2)
  local gone = {err = 'CHAINCAPS_GONE store'}
  if expected ~= '' and identity ~= expected then return gone end
  local lost = {err = 'CHAINCAPS_LOST facts'}
`;

// Where INFO is not allowed, a replica shows by refusing a write that changes nothing. That comes
// last, as Redis no longer holds a script to its maxmemory once it has written.
function script(body: string): Script {
  const source = `
    local replica = {err = 'READONLY replica'}
    local replication = redis.pcall('INFO', 'replication')
    local role = type(replication) == 'string' and string.match(replication, 'role:(%a+)')
    if role and role ~= 'master' then return replica end
    local reply = (function() ${checks} ${body} end)()
    if not role then
      local write = redis.pcall('PERSIST', KEYS[1])
      if type(write) == 'table' and string.find(write.err, 'READONLY') then return replica end
    end
    return reply`;
  return { source, sha: createHash("sha1").update(source).digest("hex") };
}

// The set of labels always holds "", so that its loss shows.
const labelScript = (body: string) =>
  script(
    `if expected ~= '' and not redis.call('ZSCORE', KEYS[2], '') then return gone end ${body}`,
  );

// ARGV[2] is the identity to give, and ARGV[3] whether it may replace another.
const stamp = `
  if identity and identity ~= ARGV[2] and ARGV[3] ~= 'replace' then return gone end
  redis.call('MSET', KEYS[1], '${formatVersion}', KEYS[#KEYS], ARGV[2])`;

// A conversation is one hash, so it cannot be lost in part: its epoch (one life, which a deletion
// ends), its size, each fact under its position, and a mark under "=FACT" that keeps it unique.
// Labels are one sorted set of "KEY\0LABEL", which makes a prefix a range.
export const scripts = {
  shard: script(`return {format or '', identity or ''}`),
  root: script(`return {format or '', identity or '', redis.call('GET', KEYS[3]) or ''}`),
  claim: script(`
    if identity then return {identity} end
    redis.call('SETNX', KEYS[3], ARGV[2])
    return {redis.call('GET', KEYS[3])}`),
  stampShard: script(`${stamp} return {}`),
  stampRoot: script(`${stamp}
    redis.call('ZADD', KEYS[2], 0, '')
    redis.call('DEL', KEYS[3])
    return {}`),

  now: script(`return redis.call('TIME')`),

  add: script(`
    local size = tonumber(redis.call('HGET', KEYS[2], 'size') or 0)
    local before = size
    if size == 0 then
      if redis.call('SADD', KEYS[3], ARGV[2]) == 0 then return lost end
      redis.call('HSET', KEYS[2], 'epoch', ARGV[3])
    end
    for i = 4, #ARGV do
      if redis.call('HEXISTS', KEYS[2], '=' .. ARGV[i]) == 0 then
        size = size + 1
        redis.call('HSET', KEYS[2], '=' .. ARGV[i], '', size, ARGV[i])
      end
    end
    if size > before then redis.call('HSET', KEYS[2], 'size', size) end
    return {}`),
  read: script(`
    local head = redis.call('HMGET', KEYS[2], 'epoch', 'size')
    if not head[1] and not head[2] then
      if redis.call('SISMEMBER', KEYS[3], ARGV[2]) == 1 then return lost end
      return {'', '0'}
    end
    local size = tonumber(head[2])
    local seen = head[1] == ARGV[3] and tonumber(ARGV[4]) or 0
    if not head[1] or not size or seen > size then return lost end
    for position = seen + 1, size do
      local fact = redis.call('HGET', KEYS[2], position)
      if not fact then return lost end
      head[#head + 1] = fact
    end
    return head`),
  delete: script(`
    redis.call('UNLINK', KEYS[2])
    redis.call('SREM', KEYS[3], ARGV[2])
    return {}`),
  conversations: script(`return redis.call('SMEMBERS', KEYS[2])`),

  addLabels: labelScript(`
    local lastKey = 2 + tonumber(ARGV[2])
    for key = 3, lastKey do
      for label = lastKey + 1, #ARGV do
        redis.call('ZADD', KEYS[2], 0, ARGV[key] .. '\\0' .. ARGV[label])
      end
    end
    return {}`),
  findLabels: labelScript(`
    local found = {}
    for i = 2, #ARGV do
      local members = redis.call('ZRANGEBYLEX', KEYS[2], '[' .. ARGV[i], '(' .. ARGV[i] .. '\\255')
      for _, member in ipairs(members) do found[#found + 1] = member end
    end
    return found`),
  deleteLabels: labelScript(`
    local removed = redis.call('ZREMRANGEBYLEX', KEYS[2], '[' .. ARGV[2], '(' .. ARGV[2] .. '\\255')
    return removed > 0 and {'yes'} or {}`),

  get: script(`
    local value = redis.call('HGET', KEYS[2], ARGV[2])
    return value and {value} or {}`),
  // A value comes with "=" in front, and "" stands for no record.
  swap: script(`
    local value = redis.call('HGET', KEYS[2], ARGV[2])
    if (value and '=' .. value or '') ~= ARGV[3] then return {} end
    if ARGV[4] == '' then
      redis.call('HDEL', KEYS[2], ARGV[2])
    else
      redis.call('HSET', KEYS[2], ARGV[2], string.sub(ARGV[4], 2))
    end
    return {'yes'}`),
  list: script(`return redis.call('HGETALL', KEYS[2])`),
  clear: script(`
    redis.call('UNLINK', KEYS[2])
    return {}`),
};
