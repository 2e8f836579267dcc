apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  # The fullest server that has a place left, and otherwise an empty one.
  priorities:
    - type: Counter
      key: rooms
      order: Ascending
  selectors:
    - gameServerState: Allocated
      matchLabels:
        agones.dev/fleet: runner
      counters:
        rooms:
          minAvailable: 1
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: runner
      counters:
        rooms:
          minAvailable: 1
  # The server lowers the count again when the room closes, or if nobody joins it.
  counters:
    rooms:
      action: Increment
      amount: 1
