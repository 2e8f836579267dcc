apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: runner
spec:
  fleetName: runner
  policy:
    type: Counter
    # Keeps places for 100 more rooms, in a fleet that has from 250 to 15,000.
    counter:
      key: rooms
      bufferSize: 100
      minCapacity: 250
      maxCapacity: 15000
