# Room for 20 pods of the Deployment web, on working days from 08:00 to 18:00 in Berlin.
apiVersion: berth.dev/v1alpha1
kind: ReservationSchedule
metadata:
  name: office-hours
spec:
  schedule: "0 8 * * mon-fri"
  timeZone: Europe/Berlin
  duration: 10h
  template:
    spec:
      like: {kind: Deployment, name: web}
      adopt: true
      count: 20
      leadTime: 15m
