#include "api/codec/storage.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {
namespace {

// An in-tree volume plugin that a CSI driver has replaced.
struct Migration {
  std::string_view source;
  std::string_view id_field;
  std::string_view provisioner;
  std::string_view driver;
};

constexpr std::array<Migration, 7> kMigrations = {{
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"azureFile", "shareName", "kubernetes.io/azure-file", "file.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
    {"vsphereVolume", "volumePath", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
}};

std::optional<api::DriverVolume> MigratedVolume(Value volume) {
  for (const Migration& migration : kMigrations) {
    if (const Value source = volume[migration.source]) {
      return {{std::string(migration.driver), source[migration.id_field].String()}};
    }
  }
  return std::nullopt;
}

void AddDisks(Value volume, std::vector<api::PodVolumes::Disk>& disks) {
  if (const Value gce = volume["gcePersistentDisk"]) {
    disks.push_back({"gce/" + gce["pdName"].String(), gce["readOnly"].Bool()});
  } else if (const Value ebs = volume["awsElasticBlockStore"]) {
    disks.push_back({"ebs/" + ebs["volumeID"].String(), false});
  } else if (const Value iscsi = volume["iscsi"]) {
    disks.push_back({"iscsi/" + iscsi["iqn"].String(), iscsi["readOnly"].Bool()});
  } else if (const Value rbd = volume["rbd"]) {
    for (const std::string& monitor : rbd["monitors"].Strings()) {
      disks.push_back(
          {fmt::format("rbd/{}/{}/{}", monitor, rbd["pool"].View(), rbd["image"].View()),
           rbd["readOnly"].Bool()});
    }
  }
}

int64_t BytesIn(Value quantity) { return quantity.Quantity().value_or(api::Quantity()).Units(); }

api::VolumeTerms DecodeVolumeTerms(Value object, Value size) {
  const Value spec = object["spec"];
  const Value old_class =
      object["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  const std::vector<std::string> access_modes = spec["accessModes"].Strings();
  return {.storage_class = old_class.String(spec["storageClassName"].View()),
          .attributes_class = spec["volumeAttributesClassName"].String(),
          .mode = spec["volumeMode"].String("Filesystem"),
          .access_modes = {access_modes.begin(), access_modes.end()},
          .bytes = BytesIn(size)};
}

nlohmann::json AnnotationPatch(const api::ObjectMeta& object, std::string_view key,
                               const std::string& value) {
  nlohmann::json patch;
  patch["metadata"]["resourceVersion"] = object.resource_version;
  patch["metadata"]["annotations"][key] = value;
  return patch;
}

}  // namespace

api::PodVolumes DecodePodVolumes(Value volumes, const std::string& pod_name) {
  api::PodVolumes result;
  for (const Value volume : volumes.Items()) {
    if (const Value claim = volume["persistentVolumeClaim"]) {
      result.claims.push_back({claim["claimName"].String()});
    } else if (volume["ephemeral"]) {
      result.claims.push_back({pod_name + "-" + volume["name"].String(), true});
    } else if (std::optional<api::DriverVolume> migrated = MigratedVolume(volume)) {
      result.attached.push_back(std::move(*migrated));
    }
    AddDisks(volume, result.disks);
  }
  return result;
}

template <>
api::PersistentVolumeClaim Decode(Value object) {
  const Value spec = object["spec"];
  return {.meta = DecodeMeta(object["metadata"]),
          .terms = DecodeVolumeTerms(object, spec["resources"]["requests"]["storage"]),
          .selector = DecodeLabelSelector(spec["selector"]).value_or(api::LabelSelector()),
          .volume_name = spec["volumeName"].String(),
          .lost = object["status"]["phase"].View() == "Lost"};
}

api::ClaimTemplate DecodeClaimTemplate(Value object) {
  api::ClaimTemplate it{Decode<api::PersistentVolumeClaim>(object)};
  it.wants_default_class =
      !object["spec"]["storageClassName"] && it.claim.terms.storage_class.empty();
  return it;
}

template <>
api::PersistentVolume Decode(Value object) {
  const Value spec = object["spec"];
  api::PersistentVolume volume{
      .meta = DecodeMeta(object["metadata"]),
      .terms = DecodeVolumeTerms(object, spec["capacity"]["storage"]),
      .node_affinity = DecodeNodeSelector(spec["nodeAffinity"]["required"]),
      .source = MigratedVolume(spec),
      .available = object["status"]["phase"].View() == "Available",
  };
  if (const Value csi = spec["csi"]) {
    volume.source = {csi["driver"].String(), csi["volumeHandle"].String()};
  }
  if (const Value claim = spec["claimRef"]) {
    volume.claim_key = claim["namespace"].String() + "/" + claim["name"].String();
    volume.claim_uid = claim["uid"].String();
  }
  return volume;
}

template <>
api::StorageClass Decode(Value object) {
  const std::string provisioner = object["provisioner"].String();
  const auto* migration = std::ranges::find(kMigrations, provisioner, &Migration::provisioner);
  return {
      .meta = DecodeMeta(object["metadata"]),
      .provisioner = provisioner == "kubernetes.io/no-provisioner" ? "" : provisioner,
      .driver = migration != kMigrations.end() ? std::string(migration->driver) : provisioner,
      .waits_for_consumer = object["volumeBindingMode"].View() == "WaitForFirstConsumer",
      .allowed_topologies = object["allowedTopologies"].Map([](Value term) {
        return api::NodeSelectorTerm{term["matchLabelExpressions"].Map([](Value label) {
          return api::Requirement{.key = label["key"].String(),
                                  .values = label["values"].Strings()};
        })};
      }),
  };
}

template <>
api::CsiNode Decode(Value object) {
  api::CsiNode node{DecodeMeta(object["metadata"])};
  for (const Value driver : object["spec"]["drivers"].Items()) {
    node.drivers.insert(driver["name"].String());
    if (const Value count = driver["allocatable"]["count"]) {
      node.limits[driver["name"].String()] = count.Integer();
    }
  }
  return node;
}

template <>
api::CsiDriver Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["spec"]["storageCapacity"].Bool(),
          object["spec"]["preventPodSchedulingIfMissing"].Bool()};
}

template <>
api::CsiStorageCapacity Decode(Value object) {
  const Value maximum = object["maximumVolumeSize"];
  return {.meta = DecodeMeta(object["metadata"]),
          .storage_class = object["storageClassName"].String(),
          .topology = DecodeLabelSelector(object["nodeTopology"]),
          .largest_volume = BytesIn(maximum ? maximum : object["capacity"])};
}

template <>
api::VolumeAttachment Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"]),
          .node = object["spec"]["nodeName"].String(),
          .volume_name = object["spec"]["source"]["persistentVolumeName"].String()};
}

std::string EncodeClaimRefPatch(const api::ObjectMeta& volume, const api::ObjectMeta& claim) {
  nlohmann::json patch = AnnotationPatch(volume, "pv.kubernetes.io/bound-by-controller", "yes");
  patch["spec"]["claimRef"] = {
      {"apiVersion", "v1"},    {"kind", "PersistentVolumeClaim"},
      {"namespace", claim.ns}, {"name", claim.name},
      {"uid", claim.uid},      {"resourceVersion", claim.resource_version}};
  return Dump(patch);
}

std::string EncodeSelectedNodePatch(const api::ObjectMeta& claim, const std::string& node) {
  return Dump(AnnotationPatch(claim, api::kSelectedNodeKey, node));
}

}  // namespace berth::codec
