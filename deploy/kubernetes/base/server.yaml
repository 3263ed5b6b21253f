# For the gateway and the three stages.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    spec:
      terminationGracePeriodSeconds: 70  # the pause below, then a drain of at most 20 s
      containers:
        - name: server
          lifecycle:
            preStop:
              exec:
                command: [sleep, "40"]  # serve on until DNS caches and callers have let go
          volumeMounts:
            - name: home
              mountPath: /home/shopglot
      volumes:
        - name: home
          emptyDir: {}
