berth_library(model PUBLIC berth_cli berth_scheduler_config
              PRIVATE berth_profile berth_provisioning berth_validation berth_webhooks)
