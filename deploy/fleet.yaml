apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: runner
spec:
  replicas: 2
  scheduling: Packed
  # When the fleet shrinks, the emptiest servers go first.
  priorities:
    - type: Counter
      key: rooms
      order: Descending
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      counters:
        rooms:
          count: 0
          # A list holds at most 1,000 players, which is 125 rooms of eight.
          capacity: 125
      lists:
        players:
          capacity: 1000
      template:
        spec:
          # Longer than --drain-time, so that the replays are written and the clients told.
          terminationGracePeriodSeconds: 630
          containers:
            - name: runner
              # Name your own image here.
              image: runner:latest
              args:
                - --agones
                - --listen=0.0.0.0:7777
                - --key=/secrets/key
                - --threads=2
                - --drain-time=600
                - --metrics=0.0.0.0:9100
                - --log-format=json
              resources:
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits:
                  memory: 512Mi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: key
                  mountPath: /secrets
                  readOnly: true
          volumes:
            - name: key
              secret:
                secretName: runner-key
