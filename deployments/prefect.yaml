# A schedule on a work pool, for a group that already runs Prefect. Set the paths, which must be absolute, then:
#
#   export DO_NOT_TRACK=1
#   prefect worker start --pool polyscreen --type process     # where polyscreen is installed; creates the pool
#   prefect deploy --prefect-file prefect.yaml --all
name: polyscreen
pull: []  # the flow is installed with polyscreen, so there is no code to fetch

deployments:
  - name: morning-shortlist
    entrypoint: polylib.deployments.scheduled.scheduled_screen
    schedules:
      - cron: "0 6 * * *"
        timezone: Europe/Berlin
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    parameters:
      pools: [/srv/polyscreen/candidates]
      store: /srv/polyscreen/store
      recipe: high-k-wide-gap
      # retrain: {data: /srv/polyscreen/measurements.csv, target: Tg (K), name: lab_tg}
    work_pool:
      name: polyscreen
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
