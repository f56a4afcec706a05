# What all clusters share. Each folder in ../clusters patches it.
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: example.com
spec:
  podCIDR: 10.32.0.0/12
  serviceClusterIPRange: 10.96.0.0/12
  networking:
    weave:
      mtu: 1376
