-- Shortest paths across a grid of random costs, with a binary heap.
local side, cost, distance, heap = 180, {}, {[0] = 0}, {{0, 0}}
math.randomseed(1)
for cell = 0, side * side - 1 do cost[cell] = 1 + 9 * math.random() end

local function push(entry)
  local i = #heap + 1
  while i > 1 and heap[i // 2][1] > entry[1] do heap[i], i = heap[i // 2], i // 2 end
  heap[i] = entry
end

local function pop()
  local top, last, i = heap[1], table.remove(heap), 1
  while 2 * i <= #heap do
    local child = 2 * i
    if child < #heap and heap[child + 1][1] < heap[child][1] then child = child + 1 end
    if heap[child][1] >= last[1] then break end
    heap[i], i = heap[child], child
  end
  if #heap > 0 then heap[i] = last end
  return top[1], top[2]
end

while #heap > 0 do
  local so_far, cell = pop()
  for _, step in ipairs({-side, -1, 1, side}) do
    local near = cell + step
    if cost[near] and so_far + cost[near] < (distance[near] or math.huge) then
      distance[near] = so_far + cost[near]
      push({distance[near], near})
    end
  end
end
print(distance[side * side - 1])
