from django.urls import path

from earmark.collect import api, zoom
from earmark.collect.task_modules import task_module

urlpatterns = [
    path("api/participant/answers/<int:turn>/", api.AnswerView.as_view()),
    path("api/participant/drafts/<int:turn>/", api.DraftView.as_view()),
    path("api/participant/leave/", api.LeaveView.as_view()),
    path("api/participant/", api.ParticipantView.as_view()),
    path("api/media/<str:ticket>/<int:part>", api.media),
    path("api/media/<str:ticket>/<int:part>/<int:level>/<int:index>", zoom.tile),
    path("api/media/<str:ticket>/labels/", api.labels),
    path("api/media/<str:ticket>/labels/<int:place>", api.label_example),
    path("api/tasks/<str:name>.js", task_module),
]
