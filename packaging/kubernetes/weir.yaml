# Three nodes that share the jobs in one config. Untested: no Kubernetes cluster has run this.
# The manual's page on installing makes the ConfigMap and the Secrets.
apiVersion: v1
kind: Service
metadata:
  name: weir
spec:
  clusterIP: None
  # A node is ready only once it reaches the others.
  publishNotReadyAddresses: true
  selector: {app: weir}
  ports:
    - {name: cluster, port: 7400}
    - {name: http, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: weir
spec:
  serviceName: weir
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: weir}
  template:
    metadata:
      labels: {app: weir}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: weir
          image: weir:0.1.0
          args:
            - run
            - /etc/weir/weir.yaml
            - --set=node.memory=1GiB
            - --set=node.threads=2
            - --set=node.http=0.0.0.0:9464
            - --set=node.http-token=${WEIR_TOKEN}
            - --set=cluster.listen=0.0.0.0:7400
            - --set=cluster.advertise=${POD}.weir.${NAMESPACE}.svc:7400
            - --set=cluster.tls.cert=/run/tls/node.pem
            - --set=cluster.tls.key=/run/tls/node.key
            - --set=cluster.tls.ca=/run/tls/ca.pem
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          envFrom:
            - secretRef: {name: weir-environment}
          ports:
            - {name: cluster, containerPort: 7400}
            - {name: http, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: "2", memory: 1536Mi}
            limits: {memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/weir}
            - {name: tls, mountPath: /run/tls}
            - {name: state, mountPath: /var/lib/weir}
      volumes:
        - {name: config, configMap: {name: weir}}
        - {name: tls, secret: {secretName: weir-tls, defaultMode: 0440}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
