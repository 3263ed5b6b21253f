# One replica and no disk: to the gateway, a lost cache is only misses.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/component: redis}
    spec:
      containers:
        - name: server
          image: redis:8-alpine
          args: [redis-server, --port, "6379", --protected-mode, "no", --save, "",
                 --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 500m, memory: 768Mi}
            limits: {memory: 768Mi}
          readinessProbe: {exec: {command: [redis-cli, -e, ping]}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {tcpSocket: {port: 6379}, periodSeconds: 20}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app.kubernetes.io/component: redis}
  ports:
    - {name: redis, port: 6379}
