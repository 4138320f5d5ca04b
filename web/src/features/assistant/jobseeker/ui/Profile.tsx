import { Upload } from "lucide-react";
import { toast } from "sonner";
import { useUpload } from "@/features/assistant/model/chat";
import { useWords } from "@/features/people/enduser/model/words";
import { Problem, Shown } from "@/features/people/enduser/ui/Problem";
import { useGet } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Checkbox, TextArea, TextField } from "@/shared/ui/fields";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Form, type Submission } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { useOfferedPortals, useSaveProfile } from "../model/api";

const FILES = {
  cv_url: ["CV", ".pdf,.doc,.docx"],
  photo_url: ["Photo", ".jpg,.jpeg,.png"],
} as const;

export function Profile() {
  const t = useWords();
  const portals = useOfferedPortals().data;
  const saving = useSaveProfile();

  function save({ text, checked }: Submission) {
    const list = (name: string, separator = ",") =>
      text(name)
        .split(separator)
        .map((part) => part.trim())
        .filter(Boolean);
    const profile = {
      level: text("level"),
      levels: list("levels"),
      city: text("city"),
      province: text("province"),
      keywords: list("keywords"),
      salary_min: text("salary_min") ? Number(text("salary_min")) : null,
      work_type: text("work_type"),
      exclude_companies: list("exclude_companies", "\n"),
    };
    const selected_portal = portals
      ?.map(({ slug }) => slug)
      .filter((slug) => checked(`on ${slug}`));
    saving.mutate({ profile, selected_portal }, { onSuccess: () => toast(t("Saved.")) });
  }

  return (
    <Shown query={useGet("/api/v1/profile")}>
      {({ profile, selected_portal, ...files }) => (
        <>
          <div className="card rows">
            <ProfileFile field="cv_url" url={files.cv_url} />
            <ProfileFile field="photo_url" url={files.photo_url} />
          </div>
          <Section title={t("What you are looking for")}>
            <Form draft="job profile" onSubmit={save}>
              <TextField
                label={t("Keywords")}
                name="keywords"
                defaultValue={profile.keywords.join(", ")}
                hint={t("Separate them with commas.")}
              />
              <div className="field-row">
                <TextField label={t("Level")} name="level" defaultValue={profile.level} />
                <TextField
                  label={t("Other levels")}
                  name="levels"
                  defaultValue={profile.levels.join(", ")}
                />
                <TextField label={t("City")} name="city" defaultValue={profile.city} />
                <TextField label={t("Province")} name="province" defaultValue={profile.province} />
                <TextField
                  label={t("Lowest salary")}
                  name="salary_min"
                  type="number"
                  min={0}
                  defaultValue={profile.salary_min ?? ""}
                />
                <TextField
                  label={t("Type of work")}
                  name="work_type"
                  defaultValue={profile.work_type}
                />
              </div>
              <TextArea
                label={t("Companies to avoid")}
                name="exclude_companies"
                rows={2}
                defaultValue={profile.exclude_companies.join("\n")}
                hint={t("One on each line.")}
              />
              <fieldset>
                <legend>
                  <strong>{t("Portals that the assistant may use")}</strong>
                </legend>
                <p className="faint">{t("With none selected, it applies for nothing.")}</p>
                <div className="field-row">
                  {portals?.map(({ slug, name, marker_name }) => (
                    <Checkbox
                      key={slug}
                      label={name}
                      hint={marker_name ? undefined : t("Not supported yet")}
                      name={`on ${slug}`}
                      defaultChecked={selected_portal.includes(slug)}
                    />
                  ))}
                </div>
              </fieldset>
              <Problem error={saving.error} />
              <Button type="submit" variant="primary" busy={saving.isPending}>
                {t("Save")}
              </Button>
            </Form>
          </Section>
        </>
      )}
    </Shown>
  );
}

function ProfileFile({ field, url }: { field: keyof typeof FILES; url: string }) {
  const t = useWords();
  const [upload, saving] = [useUpload(), useSaveProfile()];
  const [label, accept] = FILES[field];
  return (
    <div className="row cluster">
      <strong className="grow">{t(label)}</strong>
      {url && (
        <a className="button quiet" href={url} target="_blank" rel="noreferrer">
          {t("View")}
        </a>
      )}
      <FilePicker
        icon={Upload}
        accept={accept}
        busy={upload.isPending}
        onPick={(file) =>
          upload.mutate(file, { onSuccess: (stored) => saving.mutate({ [field]: stored.url }) })
        }
      >
        {t("Upload {}", t(label))}
      </FilePicker>
      <Problem error={upload.error ?? saving.error} />
    </div>
  );
}
